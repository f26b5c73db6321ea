/** Makes a provider's key ready for a request. */
import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type * as Scope from "effect/Scope";
import type { ProviderAuth, ProviderRuntimeAuth } from "../../domain/contract/llm.js";
import type { Open } from "../../domain/contract/values.js";
import { childrenOf, copyData, formatIssues, formatPath } from "../../domain/data.js";
import { ModelError } from "../../domain/models/model.js";
import type { Provider, Route } from "../../domain/models/providers.js";
import { matching, number, object, optional, recordOf, string, text } from "../../domain/shape.js";
import type { KeyQuery, ModelAuth } from "../../services/turns/model-auth.js";
import { type Found, makeKeys, shown } from "./keys.js";
import { loginCommand, type Parts } from "./parts.js";
import { makeRenew } from "./renewal.js";
import { forHeader, makeWritten } from "./written.js";

/** An exchanged token is not used this close to its end. */
const EXCHANGE_MARGIN_MS = 60_000;
const KEYLESS: ProviderAuth = { source: "none", mode: "api-key" };

const PREPARED = object({
  apiKey: text,
  baseUrl: optional(matching(/^https?:\/\/./i, "must be an http or https URL")),
  expiresAt: optional(number),
  request: optional(object({ headers: optional(recordOf(string)) })),
});

/** The header that a plugin wants in place of the API's own. */
const signatureOf = ({ mode, token, headerName, prefix = "", value }: Open = {}): [string, string][] => {
  if (mode === "authorization-bearer") return [["authorization", `Bearer ${token}`]];
  return mode === "header" ? [[headerName, `${prefix}${value}`]] : [];
};

export type Lookups = Omit<ModelAuth["Type"], "accounts" | "names" | "profiles">;

export const makeLookups = (parts: Parts, scope: Scope.Scope): Lookups => {
  const { config, reporter } = parts;
  const written = makeWritten(parts);
  const keys = makeKeys(parts, written, makeRenew(parts, scope));
  const exchanged = new Map<string, { readonly under: ReadonlyArray<unknown>; readonly auth: ProviderRuntimeAuth }>();
  const turns = new Map<string, Effect.Semaphore>();
  /** What each route was last given. */
  const given = new WeakMap<Route, Found>();

  const exchange = Effect.fnUntraced(function* (provider: Provider, model: Open, auth: ProviderAuth, agentId: string) {
    const failed = (message: string): ModelError => {
      const fix = `Check the key (${auth.source}), or run ${loginCommand(provider.id)}.`;
      return new ModelError({ code: "auth_exchange_failed", message, fix });
    };
    const context = { provider: provider.id, modelId: model.id, model: copyData(model), authMode: auth.mode };
    const asked = parts.hook(provider.plugin, "prepareRuntimeAuth", {
      ...parts.plugins.contextFor(agentId),
      ...context,
      apiKey: auth.apiKey ?? "__aws_sdk_auth__",
      profileId: auth.profileId,
    });
    const prepared = (yield* Effect.mapError(asked, ({ message }) => failed(message))) as Open | null | undefined;
    if (!prepared) return auth;
    const { apiKey, baseUrl, expiresAt, request } = prepared;
    for (const secret of [apiKey, request?.auth?.token, request?.auth?.value])
      if (secret) reporter.conceal(String(secret));
    const issue = PREPARED(prepared);
    if (issue) return yield* failed(`${formatIssues([issue], [`${provider.id}'s prepareRuntimeAuth`])}.`);
    if (request?.proxy || request?.tls)
      return yield* failed(`"${provider.id}" needs a proxy or TLS settings, which Chela lacks.`);
    return { ...auth, apiKey: yield* forHeader(apiKey, `The token of "${provider.id}"`), baseUrl, expiresAt, request };
  });

  /** A token serves until it expires, or its key, address or plugin changes. One with no expiry is not kept. */
  const prepare = (
    provider: Provider,
    model: Open,
    auth: ProviderAuth,
    agentId: string = config.roster.defaultId,
  ): Effect.Effect<ProviderRuntimeAuth, ModelError> => {
    const hasKey = auth.apiKey !== undefined || auth.mode === "aws-sdk";
    if (!hasKey || !provider.plugin?.args[0].prepareRuntimeAuth) return Effect.succeed(auth);
    const name = `${provider.id} ${model.id} ${agentId}`;
    const under = [auth.apiKey, model.baseUrl, provider.plugin.owner.generation];
    const turn = turns.get(name) ?? Effect.unsafeMakeSemaphore(1);
    turns.set(name, turn);
    return turn.withPermits(1)(
      Effect.gen(function* () {
        const kept = exchanged.get(name);
        const lasts = (kept?.auth.expiresAt ?? 0) > (yield* Clock.currentTimeMillis) + EXCHANGE_MARGIN_MS;
        if (kept && lasts && kept.under.every((value, index) => value === under[index])) return kept.auth;
        const prepared = yield* exchange(provider, model, auth, agentId);
        exchanged.set(name, { under, auth: prepared });
        return prepared;
      }),
    );
  };

  const authOf = Effect.fnUntraced(function* (named: Provider | string, query?: KeyQuery) {
    const provider = yield* keys.providerFor(named, query);
    const sought = yield* keys.seek(provider, query);
    return Either.isLeft(sought) && !provider.needsKey && provider.baseUrl ? KEYLESS : shown(yield* sought);
  });

  return {
    authOf,
    catalogKeys: keys.catalogKeys,
    isSignedIn: keys.isSignedIn,

    find: Effect.fnUntraced(function* (named, query) {
      return Either.getOrUndefined(Either.map(yield* keys.seek(yield* keys.providerFor(named, query), query), shown));
    }),

    runtimeAuthOf: Effect.fnUntraced(function* (model, query) {
      const provider = {
        ...(yield* keys.providerFor(model.provider, query)),
        plugin: yield* parts.pluginOf(model.provider),
      };
      const auth = yield* prepare(provider, model, yield* authOf(provider, query), query?.agentId);
      return copyData({ ...auth, baseUrl: auth.baseUrl ?? model.baseUrl });
    }),

    credentialsOf: Effect.fnUntraced(function* (route, agentId) {
      const { provider } = route;
      const sought = yield* keys.seek(provider, { agentId });
      const headers: Record<string, string> = {};
      for (const [name, input] of Object.entries(route.headers)) {
        headers[name.toLowerCase()] = yield* written.read(input, formatPath([...provider.path, "headers", name]));
      }
      const isSigned = ["authorization", "x-api-key", "x-goog-api-key"].some((name) => headers[name]);
      const found = Either.isLeft(sought) && (isSigned || !provider.needsKey) ? KEYLESS : yield* sought;
      given.set(route, found);
      const { apiKey, baseUrl, request } = yield* prepare(provider, route.model, shown(found), agentId);
      const signature = signatureOf(request?.auth);
      for (const [name, value] of [...childrenOf(request?.headers), ...signature]) {
        headers[String(name).toLowerCase()] = yield* forHeader(String(value), `A header of "${provider.id}"`);
      }
      const source = found.apiKey && found.source;
      return { apiKey: signature.length > 0 ? undefined : apiKey, source, headers, ...(baseUrl && { baseUrl }) };
    }),

    refused: (route) =>
      Effect.map(Clock.currentTimeMillis, (now) => {
        written.forget();
        keys.refuse(given.get(route) ?? KEYLESS, now);
        for (const name of exchanged.keys()) if (name.startsWith(`${route.provider.id} `)) exchanged.delete(name);
      }),
  };
};
