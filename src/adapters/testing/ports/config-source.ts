import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type { OpenClawConfig } from "../../../domain/contract/values.js";
import { getIn, setIn } from "../../../domain/data.js";
import { ConfigError } from "../../../domain/errors.js";
import { func } from "../../../domain/shape.js";
import { ConfigSource } from "../../../services/ports/config-source.js";
import { configCheck } from "../../presets/argument-checks.js";
import { settle } from "../../presets/settle.js";
import { type Adapter, build, type ContractCase, casesOf, refusal, same, scoped } from "./cases.js";

const OWN = ["plugins", "entries", "p", "config"];

interface Trial {
  readonly source: ConfigSource["Type"];
  /** The adapter's own record of variables, which a rule may change. */
  readonly variables: Record<string, string>;
  /** The settings of the plugin `p`, as they are read now. */
  readonly settings: () => Promise<unknown>;
  /** False if the source is read-only. */
  readonly write: (before: OpenClawConfig, after: OpenClawConfig) => Promise<boolean>;
}

const WRITTEN = { n: 1, list: ["a", "b"], key: "x-${KEY}", literal: "$${KEY}", unset: "${UNSET}" };
const READ = { ...WRITTEN, key: "x-first", literal: "${KEY}" };

const edited = (config: unknown, key: string, value: unknown): OpenClawConfig =>
  setIn(config, [...OWN, key], value) as OpenClawConfig;

const configOf = (settings: object): OpenClawConfig => setIn({}, OWN, structuredClone(settings)) as OpenClawConfig;

const rules: Record<string, (trial: Trial) => Promise<void>> = {
  "a reading has its references filled in, and lists those that cannot be": async ({ source }) => {
    const { value, unresolved } = await settle(source.read);
    same("The config", value, configOf(READ));
    same("The unresolved references", unresolved, [{ path: [...OWN, "unset"], variable: "UNSET" }]);
  },

  "each reading is a copy": async ({ settings }) => {
    (getIn(await settings(), ["list"]) as string[]).push("c");
    same("The settings, after a reader has changed its own", await settings(), READ);
  },

  "a write is read back as it was given, or is refused as read-only": async ({ settings, write }) => {
    const { n: _, ...rest } = READ;
    const after = { ...rest, list: ["b"], added: { text: "${OTHER}" } };
    const isWritten = await write(configOf(READ), configOf(after));
    same("The settings", await settings(), isWritten ? after : READ);
  },

  "a write keeps the references that it does not touch": async ({ settings, variables, write }) => {
    if (!(await write(configOf(READ), edited(configOf(READ), "n", 2)))) return;
    variables.KEY = "second";
    same("The settings, once the variable has changed", await settings(), { ...READ, n: 2, key: "x-second" });
  },

  "a write keeps what another has changed since its reading": async ({ settings, write }) => {
    const before = configOf(READ);
    if (!(await write(before, edited(before, "n", 2)))) return;
    await write(before, edited(before, "added", true));
    same("The settings", await settings(), { ...READ, n: 2, added: true });
  },

  "a write that is not JSON is refused whole": async ({ source, settings }) => {
    const cycle: Record<string, unknown> = {};
    cycle.self = cycle;
    const after = edited(edited(configOf(READ), "n", 2), "cycle", cycle);
    await refusal("A write of a config that contains itself", settle(source.write(configOf(READ), after)), ConfigError);
    same("The settings", await settings(), READ);
  },

  "a stamp, if there is one, changes with the config and not with a reading": async ({ source, settings, write }) => {
    const { stamp } = source;
    if (!stamp) return;
    await settings();
    await settings();
    same("The stamp before any change", stamp(), "");
    if (!(await write(configOf(READ), edited(configOf(READ), "added", true)))) return;
    same("Whether the stamp is empty after a write", stamp() === "", false);
  },
};

/**
 * What every adapter of `ConfigSource` must do. `sourceOf` gives a layer over a new source that holds `config`, and that
 * looks `${NAME}` up in `variables` at each reading.
 */
export const configSourceContract = (
  sourceOf: (config: OpenClawConfig, variables: Readonly<Record<string, string>>) => Adapter<ConfigSource>,
): ContractCase[] => {
  configCheck({ sourceOf: func })(sourceOf);
  return casesOf("ConfigSource", rules, (use) =>
    scoped(async (scope) => {
      const variables = { KEY: "first", OTHER: "other" };
      const source = await settle(build(ConfigSource, await sourceOf(configOf(WRITTEN), variables), scope));
      const settings = async () => getIn((await settle(source.read)).value, OWN);
      const write: Trial["write"] = async (before, after) => {
        const outcome = await settle(Effect.either(source.write(before, after)));
        if (Either.isLeft(outcome) && outcome.left.code !== "config_read_only") throw outcome.left;
        return Either.isRight(outcome);
      };
      await use({ source, variables, settings, write });
    }),
  );
};
