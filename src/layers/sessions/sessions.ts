import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { newEntry } from "../../domain/sessions/entry.js";
import { Replicas } from "../../services/host/replicas.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Storage } from "../../services/ports/storage.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Sessions } from "../../services/sessions/sessions.js";

/** How often a store in a file is asked for a session that another host holds. */
const CLAIM_RETRY_MS = 100;

export const claimOn = (sessionKey: string): string => `session ${sessionKey}`;

export const sessionsLayer: Layer.Layer<Sessions, never, HookDecisions | Plugins | Replicas | SessionStore | Storage> =
  Layer.effect(
    Sessions,
    Effect.gen(function* () {
      const hooks = yield* HookDecisions;
      const plugins = yield* Plugins;
      const replicas = yield* Replicas;
      const store = yield* SessionStore;
      const storage = yield* Storage;
      const clock = yield* Effect.clock;
      /** The first of each queue has the session, as far as this host goes. */
      const queues = new Map<string, ReadonlyArray<Effect.Latch>>();

      /** Takes a waiter out of the queue, and puts `last` at its back. */
      const requeue = (key: string, waiter: Effect.Latch, ...last: Effect.Latch[]): void => {
        const queue = [...(queues.get(key) ?? []).filter((other) => other !== waiter), ...last];
        if (!queue[0]) return void queues.delete(key);
        queues.set(key, queue);
        queue[0].unsafeOpen();
      };

      const poll = Effect.fnUntraced(function* (name: string) {
        while (true) {
          const claim = yield* storage.claim(name);
          if (claim) return claim;
          yield* Effect.sleep(CLAIM_RETRY_MS);
        }
      });
      const waitFor = replicas.isShared
        ? (yield* Effect.promise(() => import("../replicas/lines.js"))).makeLines(storage, replicas)
        : poll;

      return {
        hold: Effect.fnUntraced(function* (sessionKey, gate) {
          const waiter = Effect.unsafeMakeLatch();
          yield* Effect.addFinalizer(() => Effect.sync(() => requeue(sessionKey, waiter)));
          do {
            waiter.unsafeClose();
            requeue(sessionKey, waiter, waiter);
            yield* waiter.await;
          } while (gate && !(yield* gate));
          return yield* waitFor(claimOn(sessionKey));
        }),
        isHeldElsewhere: (sessionKey) =>
          replicas.isShared
            ? Effect.scoped(Effect.map(storage.claim(claimOn(sessionKey)), (claim) => !claim))
            : Effect.succeed(false),
        ensure: Effect.fnUntraced(function* (session, initial, under) {
          // A plugin that waits to be loaded must hear of the start of the session, and of the run that asks for it.
          yield* Effect.ignore(plugins.ensure({ for: "hooks" }));
          const fresh = { ...newEntry(session, crypto.randomUUID(), clock.unsafeCurrentTimeMillis()), ...initial };
          const entry =
            (yield* store.update(session.sessionKey, (found) => (found ? undefined : { entry: fresh }), under)) ??
            fresh;
          const { sessionId, sessionKey, agentId } = entry;
          if (sessionId === fresh.sessionId) {
            hooks.notify("session_start", { sessionId, sessionKey }, { sessionId, sessionKey, agentId });
          }
          return entry;
        }),
      };
    }),
  );
