import * as Effect from "effect/Effect";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { Claim, StorageError } from "../../domain/storage/records.js";
import { HostConfig } from "../../services/host/host-config.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { type EndingNeeds, makeEnding } from "./ending.js";
import { staleness } from "./staleness.js";

/** Applies `session.reset` as a user's message comes, and gives the entry to go on with. */
export const makeRollover: Effect.Effect<
  (entry: SessionEntry, claim: Claim) => Effect.Effect<SessionEntry, StorageError>,
  never,
  EndingNeeds
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const store = yield* SessionStore;
  const { renew } = yield* makeEnding;
  const clock = yield* Effect.clock;

  return (found, claim) => {
    const policy = config.settings.session?.reset;
    if (!policy) return Effect.succeed(found);
    return Effect.gen(function* () {
      const now = clock.unsafeCurrentTimeMillis();
      const reason = found.messageCount > 0 ? staleness(policy, found, now) : undefined;
      const { entry } = reason ? yield* renew(found, reason, claim) : { entry: found };
      if (!policy.idleMinutes) return entry;
      const noted = (current = entry) => ({ entry: { ...current, lastInteractionAt: now } });
      return (yield* store.update(entry.sessionKey, noted, claim)) ?? entry;
    });
  };
});
