/** Finds a provider's key, in the config, the store, the variables, or with its plugin. */
import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { authIdOf, isPlaceholder, variablesOf } from "../../domain/auth/names.js";
import { lastsUntil, profilesFor, REFRESH_MARGIN_MS, secretOf } from "../../domain/auth/profiles.js";
import { type Situation, type Source, sourcesOf } from "../../domain/auth/sources.js";
import type { ProviderAuth } from "../../domain/contract/llm.js";
import type { AuthProfileCredential, OAuthCredential } from "../../domain/contract/model-auth.js";
import type { Open } from "../../domain/contract/values.js";
import { copyData, formatPath, getIn, isText, lowered, textAt } from "../../domain/data.js";
import { ModelError } from "../../domain/models/model.js";
import { type Provider, providerOf } from "../../domain/models/providers.js";
import type { KeyQuery, ModelAuth, VisibleProfiles } from "../../services/turns/model-auth.js";
import { loginCommand, type Parts } from "./parts.js";
import type { Held, Renew } from "./renewal.js";
import { bareVariable, forHeader, missing, type Written } from "./written.js";

/** A profile that was refused goes last for this long. */
const SET_ASIDE_MS = 10 * 60_000;
const NO_PROFILES: VisibleProfiles = { store: { version: 1, profiles: {} }, inherited: new Set() };

/** `secret` tells the stored credential from a later one of the same id. */
export type Found = ProviderAuth & { readonly from?: { readonly name: string; readonly secret: unknown } };

const modeOf = ({ type }: AuthProfileCredential): ProviderAuth["mode"] => (type === "api_key" ? "api-key" : type);

export const shown = ({ from: _from, ...auth }: Found): ProviderAuth => auth;

export const makeKeys = (parts: Parts, written: Written, renew: Renew) => {
  const { config, environment, reporter } = parts;
  const refusals = new Map<string, { readonly secret: string; readonly atMs: number }>();
  const isRefused = ({ agentId, profileId, credential }: Held<AuthProfileCredential>, now: number): boolean => {
    const refusal = refusals.get(`${agentId} ${profileId}`);
    return refusal?.secret === JSON.stringify(secretOf(credential)) && now < refusal.atMs + SET_ASIDE_MS;
  };

  const situationOf = (provider: Provider, query: KeyQuery, visible: VisibleProfiles, now: number): Situation => {
    const own = provider.plugin?.args[0];
    const declared = parts.names();
    // A provider that is reached by an alias of its registration has that registration's credentials.
    const aliases = new Map(declared.aliases).set(provider.id, authIdOf(declared, own?.id ?? provider.id));
    const names = { ...declared, aliases };
    // A plugin's set-up writes its variable's name as the `apiKey`, and stores the key as a profile.
    const bare = bareVariable(provider.apiKey);
    const isUnset = bare !== undefined && !isText(environment.variables[bare]);
    return {
      ...visible,
      names,
      now,
      provider: provider.id,
      auth: config.settings.auth,
      written: isUnset ? undefined : provider.apiKey,
      variables: isUnset ? [bare] : variablesOf(names, provider.id, [own?.envVars ?? [], query.envVars ?? []].flat()),
      env: environment.variables,
      profileId: query.profileId,
    };
  };

  const survey = (provider: Provider, query: KeyQuery): Effect.Effect<Situation, ModelError> =>
    Effect.zipWith(
      parts.profiles.visible(query.agentId ?? config.roster.defaultId),
      Clock.currentTimeMillis,
      (visible, now) => situationOf(provider, query, visible, now),
    );

  /** A token that is nearly due still serves if it cannot be renewed. */
  const fresh = (held: Held<OAuthCredential>, now: number): Effect.Effect<OAuthCredential, ModelError> => {
    const { credential } = held;
    const lasts = (ms: number): boolean => isText(credential.access) && lastsUntil(credential, now + ms);
    if (lasts(REFRESH_MARGIN_MS) && !isRefused(held, now)) return Effect.succeed(credential);
    return Effect.catchIf(
      renew(held),
      () => lasts(0),
      ({ code, message, fix }) =>
        Effect.as(
          Effect.sync(() => reporter.incident({ level: "warn", code, message, fix })),
          credential,
        ),
    );
  };

  const fromProfile = Effect.fnUntraced(function* (held: Held<AuthProfileCredential>, now: number) {
    const { agentId, profileId } = held;
    const where = `The profile "${profileId}"`;
    const credential =
      held.credential.type === "oauth" ? yield* fresh({ ...held, credential: held.credential }, now) : held.credential;
    const secret = secretOf(credential);
    const plugin = credential.type === "oauth" ? yield* parts.pluginOf(credential.provider) : undefined;
    const formatted = yield* parts.hook(plugin, "formatApiKey", copyData(credential));
    const key = [formatted, secret].find(isText);
    const apiKey = yield* key ? forHeader(key, where) : written.read(secret, where);
    const from = { name: `${agentId} ${profileId}`, secret };
    return { apiKey, profileId, source: `profile:${profileId}`, mode: modeOf(credential), from } satisfies Found;
  });

  /** The first that can be had. If none can, the first one's failure is told. */
  const fromProfiles = Effect.fnUntraced(function* (held: ReadonlyArray<Held<AuthProfileCredential>>, now: number) {
    const failures: ModelError[] = [];
    for (const one of [...held].sort((a, b) => Number(isRefused(a, now)) - Number(isRefused(b, now)))) {
      const outcome = yield* Effect.either(fromProfile(one, now));
      if (Either.isLeft(outcome)) failures.push(outcome.left);
      else {
        for (const { code, message, fix } of failures) reporter.incident({ level: "warn", code, message, fix });
        return outcome.right;
      }
    }
    return yield* failures[0] as ModelError;
  });

  /** For a provider that needs no key, or signs its own requests. */
  const fromPlugin = Effect.fnUntraced(function* ({ id, path, plugin }: Provider) {
    const current = config.current();
    const context = { provider: id, config: current, providerConfig: getIn(current, path), env: environment.variables };
    const given = yield* parts.hook(plugin, "resolveSyntheticAuth", context);
    const key = getIn(given, ["apiKey"]) ?? (yield* parts.hook(plugin, "resolveConfigApiKey", context));
    if (!isText(key)) return undefined;
    const mode = (["oauth", "token"] as const).find((name) => name === getIn(given, ["mode"])) ?? "api-key";
    const source = textAt(given, "source") ?? `plugin: ${plugin?.owner.id}`;
    return { apiKey: yield* forHeader(key, `The key that "${id}" gives itself`), source, mode } satisfies Found;
  });

  const fromSources = (provider: Provider, situation: Situation, agentId: string) => {
    const sources = sourcesOf(situation);
    const [first] = sources;
    const where = formatPath([...provider.path, "apiKey"]);
    const keyed = (key: Effect.Effect<string, ModelError>, source: string): Effect.Effect<Found, ModelError> =>
      Effect.map(key, (apiKey) => ({ apiKey, source, mode: "api-key" }));
    if (first?.kind === "config") return keyed(written.read(first.input, where), where);
    if (first?.kind === "placeholder") return keyed(Effect.succeed(first.value), where);
    if (first?.kind === "env") return keyed(forHeader(first.value, first.name), `env: ${first.name}`);
    const holderOf = (id: string): string => (situation.inherited?.has(id) ? config.roster.defaultId : agentId);
    const held = sources.flatMap((it) => (it.kind === "profile" ? { ...it, agentId: holderOf(it.profileId) } : []));
    return held.length > 0 ? fromProfiles(held, situation.now) : undefined;
  };

  const noKey = (provider: Provider, situation: Situation, agentId: string): ModelError => {
    const { id, path, plugin } = provider;
    const agent = agentId === config.roster.defaultId ? undefined : agentId;
    const run = loginCommand(plugin?.args[0].id ?? id, agent, plugin?.args[0].auth?.length ? "login" : "paste-api-key");
    const unusable = profilesFor(situation.store, situation.names, id);
    const why = unusable.length > 0 ? ` Expired, or left out by the config's auth: ${unusable.join(", ")}.` : "";
    const fix = `Set ${situation.variables[0]} or ${formatPath(path)}.apiKey, or run ${run}.`;
    return missing(`The provider "${id}" has no key.${why}`, fix);
  };

  /** The key, or else the error for a caller who cannot do without. */
  const seek = Effect.fnUntraced(function* (provider: Provider, query: KeyQuery = {}) {
    const { agentId = config.roster.defaultId, profileId } = query;
    if (getIn(config.settings, [...provider.path, "auth"]) === "aws-sdk") {
      return Either.right<Found>({ source: "aws-sdk default chain", mode: "aws-sdk" });
    }
    const situation = yield* survey(provider, query);
    const stated = fromSources(provider, situation, agentId);
    if (!stated && profileId !== undefined) {
      const message = `The agent "${agentId}" has no usable profile "${profileId}" for "${provider.id}".`;
      return yield* new ModelError({ code: "auth_profile_unknown", message, fix: 'See "chela models auth list".' });
    }
    const found: Found | undefined = yield* stated ?? fromPlugin(provider);
    if (found?.apiKey && !isPlaceholder(found.apiKey)) reporter.conceal(found.apiKey);
    if (found) return Either.right(found);
    const lack = noKey(provider, situation, agentId);
    // The config asks for a key that is not there, so a request without one is not what was meant.
    return provider.apiKey ? yield* lack : Either.left(lack);
  });

  /** A plugin that is still waiting is loaded only if the key cannot be had without it. */
  const providerFor = Effect.fnUntraced(function* (given: Provider | string, query: KeyQuery = {}) {
    if (typeof given !== "string") return given;
    const plain = { ...(yield* providerOf(config.settings, given)), plugin: parts.loadedPlugin(given) };
    const isServed = sourcesOf(yield* survey(plain, query)).length > 0;
    const plugin = isServed ? plain.plugin : yield* parts.pluginOf(given);
    return { ...plain, plugin, needsKey: plain.needsKey || Boolean(plugin?.args[0].auth?.length) };
  });

  const catalogKeys: ModelAuth["Type"]["catalogKeys"] = (providers, agentId = config.roster.defaultId) =>
    Effect.gen(function* () {
      const visible = yield* Effect.orElseSucceed(parts.profiles.visible(agentId), () => NO_PROFILES);
      const now = yield* Clock.currentTimeMillis;
      const known = new Map<string, Open | undefined>();
      for (const provider of providers) {
        const outcome = Either.flatMap(yield* Effect.either(seek(provider, { agentId })), (sought) => sought);
        known.set(provider.id, Either.getOrUndefined(outcome));
      }
      /** Of any other provider, only a key that takes no waiting. */
      const atHand = (id: string): Open | undefined => {
        const provider = Either.getOrUndefined(providerOf(config.settings, id));
        const source: Source | undefined = provider && sourcesOf(situationOf(provider, {}, visible, now))[0];
        if (source?.kind === "profile") {
          const { credential, profileId } = source;
          const apiKey = lastsUntil(credential, now) && secretOf(credential);
          return { apiKey, profileId, mode: modeOf(credential) };
        }
        const apiKey = source?.kind === "config" ? source.input : source?.value;
        return { apiKey, mode: "api-key", source: source?.kind === "env" ? "env: " : "" };
      };
      const look = (name: string = providers[0]?.id ?? ""): Open => {
        const id = lowered(name);
        const { apiKey, profileId, mode, source } = (known.has(id) ? known.get(id) : atHand(id)) ?? {};
        if (!isText(apiKey)) return { mode: "none", source: "none" };
        if (!isPlaceholder(apiKey)) reporter.conceal(apiKey);
        const from = profileId ? "profile" : source?.startsWith("env: ") ? "env" : "none";
        const discoveryApiKey = isPlaceholder(apiKey) ? undefined : apiKey;
        return { apiKey, discoveryApiKey, profileId, mode: mode.replace("-", "_"), source: from };
      };
      return { resolveProviderApiKey: look, resolveProviderAuth: look };
    });

  return {
    seek,
    providerFor,
    catalogKeys,
    isSignedIn: (provider: Provider, agentId?: string): Effect.Effect<boolean> =>
      Effect.match(survey(provider, { agentId }), {
        onFailure: () => false,
        onSuccess: (it) => sourcesOf(it).length > 0,
      }),
    refuse: ({ from }: Found, atMs: number): void =>
      void (from && refusals.set(from.name, { secret: JSON.stringify(from.secret), atMs })),
  };
};
