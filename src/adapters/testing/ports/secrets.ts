import type { SecretRef } from "../../../domain/contract/values.js";
import { ConfigError } from "../../../domain/errors.js";
import { func } from "../../../domain/shape.js";
import { Secrets } from "../../../services/ports/secrets.js";
import { configCheck } from "../../presets/argument-checks.js";
import { settle } from "../../presets/settle.js";
import { type Adapter, build, type ContractCase, casesOf, refusal, same, scoped, show } from "./cases.js";

/** An adapter that holds some secrets, and the way to ask it for one. */
export interface SecretsUnderTest {
  readonly layer: Adapter<Secrets>;
  /** The reference for a name, be it held or not. Names are of capital letters. */
  readonly refTo: (name: string) => SecretRef;
  /** The config's `secrets` block. */
  readonly section?: unknown;
}

interface Trial {
  readonly refTo: SecretsUnderTest["refTo"];
  readonly resolve: (name: string) => Promise<string>;
}

const HELD = { PLAIN: "hunter2-plain", ODD: ' hunter2 "é😀" ${PLAIN}\nline two ', EMPTY: "" };

const unresolved = async ({ resolve }: Trial, name: string): Promise<ConfigError> => {
  const error = await refusal(`Resolving ${name}`, resolve(name), ConfigError);
  same("The error's code", error.code, "secret_unresolved");
  return error;
};

const rules: Record<string, (trial: Trial) => Promise<void>> = {
  "a reference gives its own value, exactly": async ({ resolve }) => {
    const values = await Promise.all(["PLAIN", "ODD", "PLAIN"].map(resolve));
    same("The values", values, [HELD.PLAIN, HELD.ODD, HELD.PLAIN]);
  },

  "a secret that is missing or empty is refused, and the others still resolve": async (trial) => {
    await unresolved(trial, "MISSING");
    await unresolved(trial, "EMPTY");
    same("The value of another", await trial.resolve("PLAIN"), HELD.PLAIN);
  },

  "an error names the reference, and shows no value": async (trial) => {
    await trial.resolve("PLAIN");
    for (const name of ["MISSING", "EMPTY"]) {
      const error = await unresolved(trial, name);
      const { id } = trial.refTo(name);
      same(`Whether the message has ${show(id)}`, error.message.includes(id), true);
      same("Whether the error shows a secret", `${error.message} ${show({ ...error })}`.includes("hunter2"), false);
    }
  },
};

/** What every adapter of `Secrets` must do. `holding` sets up a new one that has these values under these names. */
export const secretsContract = (
  holding: (values: Readonly<Record<string, string>>) => SecretsUnderTest | Promise<SecretsUnderTest>,
): ContractCase[] => {
  configCheck({ holding: func })(holding);
  return casesOf("Secrets", rules, (use) =>
    scoped(async (scope) => {
      const { layer, refTo, section } = await holding({ ...HELD });
      const secrets = await settle(build(Secrets, await layer, scope));
      await use({ refTo, resolve: (name) => settle(secrets.resolve(refTo(name), section)) });
    }),
  );
};
