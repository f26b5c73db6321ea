import * as Effect from "effect/Effect";
import { asSecretRef } from "../../domain/config/secret-ref.js";
import type { ProviderAuth } from "../../domain/contract/llm.js";
import { formatPath, isText, type Path } from "../../domain/data.js";
import type { Credentials } from "../../domain/models/call.js";
import { invalidConfig } from "../../domain/models/config.js";
import { ModelError } from "../../domain/models/model.js";
import type { Provider, Route } from "../../domain/models/providers.js";
import type { HostConfig } from "../../services/host/host-config.js";
import type { Reporter } from "../../services/host/reporter.js";
import type { Environment } from "../../services/ports/environment.js";
import type { Secrets } from "../../services/ports/secrets.js";

export interface CredentialParts {
  readonly config: HostConfig["Type"];
  readonly environment: Environment["Type"];
  readonly reporter: Reporter["Type"];
  readonly secrets: Secrets["Type"];
  /** By the `SecretRef` in the config, so a reload forgets them. A command may take seconds, or prompt its user. */
  fetched: WeakMap<object, string>;
}

/** `${NAME}` is still there only if the variable is unset. A bare name counts if it is plainly no key. */
const VARIABLE = /\$\{([A-Z_][A-Z0-9_]*)\}|^\$([A-Z_][A-Z0-9_]*)$|^([A-Z][A-Z0-9_]*_(?:KEY|TOKEN))$/;

const missing = (message: string, fix: string): ModelError =>
  new ModelError({ code: "model_key_missing", message, fix });

const resolved = (parts: CredentialParts, input: unknown, path: Path): Effect.Effect<string, ModelError> => {
  const ref = asSecretRef(input);
  if (ref) {
    const known = parts.fetched.get(input as object);
    if (known) return Effect.succeed(known);
    return parts.secrets.resolve(ref, parts.config.settings.secrets).pipe(
      Effect.tap((secret) => {
        parts.fetched.set(input as object, secret);
        parts.reporter.conceal(secret.trim());
      }),
      Effect.mapError(({ message, fix }) => missing(`${formatPath(path)}: ${message}`, fix)),
    );
  }
  if (typeof input !== "string") return invalidConfig(`${formatPath(path)} must be a string or a SecretRef`);
  const variable = VARIABLE.exec(input)?.slice(1).find(isText);
  if (!variable) return Effect.succeed(input);
  const value = parts.environment.variables[variable];
  if (!isText(value)) return missing(`${formatPath(path)} needs ${variable}, which is unset.`, `Set ${variable}.`);
  parts.reporter.conceal(value.trim());
  return Effect.succeed(input.replace(VARIABLE, () => value));
};

const headerValue = (parts: CredentialParts, input: unknown, path: Path): Effect.Effect<string, ModelError> =>
  Effect.filterOrFail(
    Effect.map(resolved(parts, input, path), (value) => value.trim()),
    (value) => /^[\t\x20-\x7e]*$/.test(value),
    () => invalidConfig(`${formatPath(path)} has a character that no HTTP header can carry`),
  );

/** Nothing for a provider that has no key. What it gives is masked in logs from then on. */
const keyOf = (parts: CredentialParts, provider: Provider): Effect.Effect<string | undefined, ModelError> => {
  const input = provider.apiKey || parts.environment.variables[provider.keyVariable]?.trim();
  if (!input) return Effect.succeed(undefined);
  return Effect.tap(headerValue(parts, input, [...provider.path, "apiKey"]), parts.reporter.conceal);
};

const noKey = ({ id, path, keyVariable }: Provider): ModelError =>
  missing(`The model provider "${id}" has no key.`, `Set ${keyVariable}, or ${formatPath(path)}.apiKey.`);

export const credentialsOf = (parts: CredentialParts, route: Route): Effect.Effect<Credentials, ModelError> =>
  Effect.gen(function* () {
    const { provider } = route;
    const apiKey = yield* keyOf(parts, provider);
    const headers: Record<string, string> = {};
    for (const [name, input] of Object.entries(route.headers)) {
      headers[name.toLowerCase()] = yield* headerValue(parts, input, [...provider.path, "headers", name]);
    }
    if (provider.isVendor && !apiKey && !headers.authorization && !headers["x-api-key"]) return yield* noKey(provider);
    return { apiKey, headers };
  });

export const authOf = (parts: CredentialParts, provider: Provider): Effect.Effect<ProviderAuth, ModelError> =>
  Effect.flatMap(keyOf(parts, provider), (apiKey) => {
    if (apiKey) {
      const source = provider.apiKey ? formatPath([...provider.path, "apiKey"]) : `env: ${provider.keyVariable}`;
      return Effect.succeed<ProviderAuth>({ apiKey, source, mode: "api-key" });
    }
    return provider.isVendor || !provider.baseUrl
      ? noKey(provider)
      : Effect.succeed({ source: "none", mode: "api-key" });
  });
