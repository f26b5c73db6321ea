/** A key or a header as the config or a profile spells it: text, a variable, or a `SecretRef`. */
import * as Effect from "effect/Effect";
import { asSecretRef } from "../../domain/config/secret-ref.js";
import { isText } from "../../domain/data.js";
import { invalidConfig } from "../../domain/models/config.js";
import { ModelError } from "../../domain/models/model.js";
import type { Parts } from "./parts.js";

/** `${NAME}` is still there only if the variable is unset. A bare name counts if it is plainly no key. */
const VARIABLE = /\$\{([A-Z_][A-Z0-9_]*)\}|^\$([A-Z_][A-Z0-9_]*)$|^([A-Z][A-Z0-9_]*_(?:KEY|TOKEN))$/;

export const bareVariable = (input: unknown): string | undefined =>
  isText(input) ? VARIABLE.exec(input)?.[3] : undefined;

export const missing = (message: string, fix: string): ModelError =>
  new ModelError({ code: "model_key_missing", message, fix });

/** `where` names the value in an error. */
export const forHeader = (value: string, where: string): Effect.Effect<string, ModelError> =>
  /^[\t\x20-\x7e]*$/.test(value.trim())
    ? Effect.succeed(value.trim())
    : invalidConfig(`${where} has a character that no HTTP header can carry`);

export const makeWritten = ({ config, environment, reporter, secrets }: Parts) => {
  /** Kept until a reload or a refusal, since a command may take seconds, or prompt its user. */
  let fetched = { under: config.revision, secrets: new Map<string, string>() };
  const forget = (): void => {
    fetched = { under: config.revision, secrets: new Map() };
  };

  const resolve = (input: unknown, where: string): Effect.Effect<string, ModelError> => {
    const ref = asSecretRef(input);
    if (ref) {
      if (fetched.under !== config.revision) forget();
      const [known, name] = [fetched.secrets, JSON.stringify(ref)];
      const kept = known.get(name);
      if (kept) return Effect.succeed(kept);
      return secrets.resolve(ref, config.settings.secrets).pipe(
        Effect.tap((secret) => {
          known.set(name, secret);
          reporter.conceal(secret.trim());
        }),
        Effect.mapError(({ message, fix }) => missing(`${where}: ${message}`, fix)),
      );
    }
    if (typeof input !== "string") return invalidConfig(`${where} must be a string or a SecretRef`);
    const variable = VARIABLE.exec(input)?.slice(1).find(isText);
    if (!variable) return Effect.succeed(input);
    const value = environment.variables[variable];
    if (!isText(value)) return missing(`${where} needs ${variable}, which is unset.`, `Set ${variable}.`);
    reporter.conceal(value.trim());
    return Effect.succeed(input.replace(VARIABLE, () => value));
  };

  return {
    forget,
    read: (input: unknown, where: string): Effect.Effect<string, ModelError> =>
      Effect.flatMap(resolve(input, where), (value) => forHeader(value, where)),
  };
};

export type Written = ReturnType<typeof makeWritten>;
