import * as Effect from "effect/Effect";
import { isCredential, isProfileId, PROFILES_SPACE, secretsOf } from "../../domain/auth/profiles.js";
import type { AuthProfileStore } from "../../domain/contract/model-auth.js";
import { asModelError, ModelError } from "../../domain/models/model.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Storage } from "../../services/ports/storage.js";
import type { Profiles } from "../../services/turns/model-auth.js";

const MAX_PROFILES = 256;
const MAX_CREDENTIAL_LENGTH = 64 * 1024;

/** An id is never quoted before it has passed, since it may be a key in the wrong place. */
const faultIn = ({ profiles }: AuthProfileStore): string | undefined => {
  const entries = Object.entries(profiles);
  if (entries.length > MAX_PROFILES) return `an agent has at most ${MAX_PROFILES} profiles`;
  if (!entries.every(([id]) => isProfileId(id))) return "a profile's id must be one line of 1 to 256 characters";
  const [bad] = entries.find(([, it]) => !isCredential(it) || JSON.stringify(it).length > MAX_CREDENTIAL_LENGTH) ?? [];
  return bad && `"${bad}" needs a type (api_key, token or oauth), a provider and its secret, in at most 64 KiB`;
};

export const makeProfiles: Effect.Effect<Profiles, never, HostConfig | Reporter | Storage> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const reporter = yield* Reporter;
  const storage = yield* Storage;

  const concealed = (store: AuthProfileStore): AuthProfileStore => {
    for (const secret of Object.values(store.profiles).filter(isCredential).flatMap(secretsOf))
      reporter.conceal(secret);
    return store;
  };

  const read = (agentId: string) =>
    Effect.mapBoth(storage.get(PROFILES_SPACE, agentId), {
      onFailure: asModelError,
      onSuccess: (stored) => ({
        store: concealed((stored?.value as AuthProfileStore | undefined) ?? { version: 1, profiles: {} }),
        ifRevision: stored?.revision ?? null,
      }),
    });

  const own: Profiles["own"] = (agentId) => Effect.map(read(agentId), ({ store }) => store);

  return {
    own,
    visible: (agentId) =>
      Effect.gen(function* () {
        const mine = yield* own(agentId);
        const base = agentId === config.roster.defaultId ? mine : yield* own(config.roster.defaultId);
        const inherited = new Set(Object.keys(base.profiles).filter((id) => !Object.hasOwn(mine.profiles, id)));
        const order = (base.order || mine.order) && { order: { ...base.order, ...mine.order } };
        return { store: { ...mine, profiles: { ...base.profiles, ...mine.profiles }, ...order }, inherited };
      }),
    update: (agentId, updater) =>
      Effect.gen(function* () {
        for (;;) {
          const { store, ifRevision } = yield* read(agentId);
          if (!updater(store)) return store;
          const fault = faultIn(concealed(store));
          if (fault) {
            const fix = 'Mend what gave it, or make room with "chela models auth logout".';
            return yield* new ModelError({
              code: "auth_profile_invalid",
              message: `Nothing was stored: ${fault}.`,
              fix,
            });
          }
          const write = {
            op: "put",
            space: PROFILES_SPACE,
            key: agentId,
            value: store,
            ifRevision,
            isSecret: true,
          } as const;
          if (yield* Effect.mapError(storage.commit([write]), asModelError)) return store;
        }
      }),
  };
});
