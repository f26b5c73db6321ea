import * as Effect from "effect/Effect";
import { secretsIn } from "../../domain/config/redaction.js";
import { asSecretRef } from "../../domain/config/secret-ref.js";
import type { EmbeddingProviderCreateOptions } from "../../domain/contract/embeddings.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Secrets } from "../../services/ports/secrets.js";

type Remote = EmbeddingProviderCreateOptions["remote"];

/** The config keeps `${NAME}` only where the variable is unset. */
const UNSET = /\$\{([A-Z_][A-Z0-9_]*)\}/;

/** Gives an endpoint's settings with their secrets resolved, and masked in logs and errors from then on. */
export const makeRemoteResolver = Effect.gen(function* () {
  const config = yield* HostConfig;
  const { conceal } = yield* Reporter;
  const secrets = yield* Secrets;

  const resolve = (key: string, input: unknown): Effect.Effect<string, Problem> => {
    const missing = (why: string, fix: string): Problem => ({
      code: "embedding_key_missing",
      message: `The embedding endpoint's remote.${key} ${why}`,
      fix,
    });
    const ref = asSecretRef(input);
    if (ref) {
      return secrets.resolve(ref, config.settings.secrets).pipe(
        Effect.mapError(({ message, fix }) => missing(`cannot be read: ${message}`, fix)),
        Effect.tap((secret) => conceal(secret.trim())),
      );
    }
    if (typeof input !== "string") return Effect.fail(missing("is no string or SecretRef.", "Correct the config."));
    const variable = UNSET.exec(input)?.[1];
    return variable
      ? Effect.fail(missing(`needs ${variable}, which is unset.`, `Set ${variable}.`))
      : Effect.succeed(input);
  };

  return (remote: Remote): Effect.Effect<Remote, Problem> =>
    Effect.gen(function* () {
      if (!remote) return undefined;
      const resolved = { ...remote };
      if (remote.apiKey) resolved.apiKey = (yield* resolve("apiKey", remote.apiKey)).trim();
      for (const [name, input] of Object.entries(remote.headers ?? {}))
        resolved.headers = { ...resolved.headers, [name]: (yield* resolve(`headers.${name}`, input)).trim() };
      for (const secret of secretsIn(resolved)) conceal(secret);
      return resolved;
    });
});
