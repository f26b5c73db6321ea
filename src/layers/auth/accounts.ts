/** Signing in and out. The store is written first, so a config that cannot be written loses no credential. */
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import {
  MODEL_PATH,
  movedProviders,
  withDefaultModel,
  withoutProfile,
  withProfile,
} from "../../domain/auth/config-edits.js";
import { isPlaceholder, pointsElsewhere } from "../../domain/auth/names.js";
import { dropProfiles, profilesFor, putProfile } from "../../domain/auth/profiles.js";
import { closedRoster, resolveSession } from "../../domain/config/agents.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { changedPaths, copyData, formatPath, getIn, isText, revertIn } from "../../domain/data.js";
import { ModelError } from "../../domain/models/model.js";
import { providerOf } from "../../domain/models/providers.js";
import type { Accounts } from "../../services/turns/model-auth.js";
import { choose, type Outcome, runMethod } from "./methods.js";
import type { Parts } from "./parts.js";
import { bareVariable } from "./written.js";

const listings = (profiles: Outcome["profiles"]) =>
  profiles.map(({ profileId, credential: { provider, type } }) => ({ profileId, provider, mode: type }));

/**
 * The config that a method's outcome leads to. A key may be meant for the user's own proxy, so a method that only takes a
 * key does not point the provider back at its vendor. Any other has dealt with the address that it gives.
 */
const settle = (
  before: OpenClawConfig,
  { config, defaultModel }: Outcome,
  keepsAddress: boolean,
  setsDefault = false,
) => {
  const moved = movedProviders(before, config);
  const addresses = keepsAddress ? moved.flatMap((path) => ["baseUrl", "api"].map((key) => [...path, key])) : [];
  const kept = [MODEL_PATH, ...addresses].reduce<unknown>(
    (value, path) => revertIn(value, path, before),
    config,
  ) as OpenClawConfig;
  return {
    after: setsDefault && defaultModel ? withDefaultModel(kept, defaultModel) : kept,
    remarks: moved.map((path) => {
      const [key, url] = [formatPath([...path, "baseUrl"]), getIn(config, [...path, "baseUrl"])];
      return keepsAddress ? `${key} stays as you wrote it. The plugin's own is ${url}.` : `${key} is now ${url}.`;
    }),
  };
};

export const makeAccounts = (parts: Parts): Accounts => {
  const { config, profiles: store, reporter } = parts;

  const edit = (change: (draft: OpenClawConfig) => OpenClawConfig) =>
    config.update((draft) => Effect.succeed(change(draft)));

  /** For an edit that the store can do without. */
  const tidy = (change: (draft: OpenClawConfig) => OpenClawConfig): Effect.Effect<string[]> =>
    Effect.match(edit(change), {
      onSuccess: () => [],
      onFailure: ({ message }) => [`The config's auth section was not updated. ${message}`],
    });

  const put = (agentId: string, profiles: Outcome["profiles"]) =>
    store.update(
      agentId,
      (held) => [...profiles].reverse().map((it) => putProfile(held, it.profileId, it.credential)).length > 0,
    );

  const listed = (profiles: Outcome["profiles"]) => (draft: OpenClawConfig) =>
    listings(profiles).reduce(withProfile, draft);

  /** Says so where a key in the config keeps a profile from being used. */
  const shadows = (profiles: Outcome["profiles"]): string[] =>
    profiles.flatMap(({ profileId, credential }) => {
      const { apiKey, path = [] } = Either.getOrUndefined(providerOf(config.settings, credential.provider)) ?? {};
      const bare = bareVariable(apiKey);
      const yields = isText(apiKey) && (apiKey === profileId || pointsElsewhere(apiKey) || isPlaceholder(apiKey));
      if (!apiKey || yields || (bare && !parts.environment.variables[bare])) return [];
      return `${formatPath([...path, "apiKey"])} is set, and comes first. Remove it for "${profileId}" to be used.`;
    });

  const login: Accounts["login"] = Effect.fnUntraced(function* (asked) {
    const { agentId } = yield* Either.mapLeft(
      resolveSession(closedRoster(config.roster), { agentId: asked.agent }),
      ({ message }) =>
        new ModelError({ code: "request_invalid", message: `The sign-in ${message}.`, fix: "Name one of those." }),
    );
    const chosen = yield* choose(parts, asked);
    const providerId = chosen.plugin.args[0].id;
    if (asked.force)
      yield* store.update(agentId, (held) => dropProfiles(held, profilesFor(held, parts.names(), providerId)));
    const before = copyData(config.current());
    const outcome = yield* runMethod(parts, chosen, asked, agentId, before);
    if (asked.profileId !== undefined && outcome.profiles.length !== 1) {
      const message = `A profile's id is given, but the method made ${outcome.profiles.length} profiles. Nothing was stored.`;
      return yield* new ModelError({ code: "auth_login_failed", message, fix: "Leave the id out." });
    }
    const profiles = outcome.profiles.map((it) => ({ ...it, profileId: asked.profileId ?? it.profileId }));
    yield* put(agentId, profiles);

    const { defaultModel } = outcome;
    const { after, remarks } = settle(before, outcome, chosen.method.kind === "api_key", asked.setDefault);
    // Only what differs is written, so references and edits that were made meanwhile stand.
    const changes = changedPaths(before, after);
    const applied = (draft: OpenClawConfig): OpenClawConfig =>
      listed(profiles)(changes.reduce<unknown>((value, path) => revertIn(value, path, after), draft) as OpenClawConfig);
    const faults = yield* changes.every(([key]) => key === "auth")
      ? tidy(applied)
      : Effect.mapBoth(edit(applied), {
          onSuccess: () => [],
          onFailure: ({ code, message, fix }) =>
            new ModelError({
              code,
              message: `The credentials are stored, but the provider's settings are not. ${message}`,
              fix,
            }),
        });
    const notes = [...(outcome.notes ?? []), ...remarks, ...faults, ...shadows(profiles)].map(reporter.redact);
    // All is done by now, so a prompter that fails spoils nothing.
    if (notes.length > 0)
      yield* Effect.ignore(Effect.tryPromise(async () => asked.prompter.note(notes.join("\n"), "Notes")));
    return {
      providerId,
      methodId: chosen.method.id,
      ...(defaultModel && { defaultModel }),
      profiles: listings(profiles),
    };
  });

  return {
    login,
    save: (agentId, profiles) =>
      Effect.map(Effect.zipRight(put(agentId, profiles), tidy(listed(profiles))), (faults) => [
        ...faults,
        ...shadows(profiles),
      ]),
    logout: Effect.fnUntraced(function* (agentId, profileId) {
      if (!Object.hasOwn((yield* store.own(agentId)).profiles, profileId)) {
        const isInherited = (yield* store.visible(agentId)).inherited.has(profileId);
        const message = `The agent "${agentId}" has no profile "${profileId}" of its own.`;
        const fix = isInherited
          ? `It is that of "${config.roster.defaultId}": name that agent.`
          : 'See "chela models auth list".';
        return yield* new ModelError({ code: "auth_profile_unknown", message, fix });
      }
      yield* store.update(agentId, (held) => dropProfiles(held, [profileId]));
      // The config is all agents', and another may have a profile of this id.
      const left = yield* Effect.forEach(closedRoster(config.roster).agents.keys(), (id) => store.own(id));
      if (left.some(({ profiles }) => Object.hasOwn(profiles, profileId))) return [];
      return yield* tidy((draft) => withoutProfile(draft, profileId));
    }),
  };
};
