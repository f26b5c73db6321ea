import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import type { SecretRef } from "../../domain/contract/values.js";
import { isText } from "../../domain/data.js";
import { ConfigError } from "../../domain/errors.js";
import { Environment } from "../../services/ports/environment.js";
import { Secrets } from "../../services/ports/secrets.js";
import {
  checkSpelling,
  type EnvProvider,
  type ExecProvider,
  type FileProvider,
  findProvider,
  type Named,
  type Refusal,
  refuse,
} from "./providers.js";

const envSecret = (id: string, { allowlist }: EnvProvider, { variables }: Environment["Type"]) => {
  if (allowlist && !allowlist.includes(id)) {
    return refuse("the variable is not in the provider's allowlist", `Add ${id} to the allowlist.`);
  }
  const value = variables[id];
  return isText(value) ? Either.right(value) : refuse("the variable is unset or empty", `Set ${id}.`);
};

/** Reads a secret that is not a variable. */
type Fetch = (
  id: string,
  provider: Named<FileProvider | ExecProvider>,
  environment: Environment["Type"],
) => Effect.Effect<unknown, Refusal>;

const lookUp = (
  ref: SecretRef,
  section: unknown,
  environment: Environment["Type"],
  fetch: Fetch,
): Effect.Effect<string, Refusal> =>
  Effect.gen(function* () {
    const provider = yield* findProvider(ref, section);
    if (provider.source === "env") return yield* envSecret(ref.id, provider, environment);
    const value = yield* fetch(ref.id, provider, environment);
    return isText(value) ? value : yield* refuse("its value is empty or not a string", "Store the secret as a string.");
  });

const unresolved =
  (subject: string) =>
  ({ reason, fix }: Refusal) =>
    new ConfigError({ code: "secret_unresolved", message: `${subject} cannot be resolved: ${reason}.`, fix });

/** Nothing is cached: each call reads the variable or the file, or runs the command. */
export const secretsFrom = (fetch: Fetch): Layer.Layer<Secrets, never, Environment> =>
  Layer.effect(
    Secrets,
    Effect.map(Environment, (environment) => ({
      resolve: (ref, section) =>
        Effect.zipRight(
          // A misspelt reference is not shown, since it may be the secret itself, pasted in the wrong place.
          Either.mapLeft(checkSpelling(ref), unresolved(`A SecretRef with source "${ref.source}"`)),
          Effect.mapError(
            lookUp(ref, section, environment, fetch),
            unresolved(`The secret ${ref.source}:${ref.provider}:${ref.id}`),
          ),
        ),
    })),
  );
