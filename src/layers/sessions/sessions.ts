import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as FiberId from "effect/FiberId";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { newEntry } from "../../domain/sessions/entry.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Storage } from "../../services/ports/storage.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Sessions } from "../../services/sessions/sessions.js";

/** How often a session that another host holds is asked for again. */
const CLAIM_RETRY_MS = 100;

export const sessionsLayer: Layer.Layer<Sessions, never, HookDecisions | Plugins | SessionStore | Storage> =
  Layer.effect(
    Sessions,
    Effect.gen(function* () {
      const hooks = yield* HookDecisions;
      const plugins = yield* Plugins;
      const store = yield* SessionStore;
      const storage = yield* Storage;
      const clock = yield* Effect.clock;
      /** The first of each queue has the session, as far as this host goes. */
      const queues = new Map<string, ReadonlyArray<Deferred.Deferred<void>>>();

      const setQueue = (key: string, queue: ReadonlyArray<Deferred.Deferred<void>>): void => {
        if (!queue[0]) return void queues.delete(key);
        queues.set(key, queue);
        Deferred.unsafeDone(queue[0], Exit.void);
      };
      const takeTurn = (key: string): Effect.Effect<void, never, Scope.Scope> => {
        const join = Effect.sync(() => {
          const turn = Deferred.unsafeMake<void>(FiberId.none);
          setQueue(key, [...(queues.get(key) ?? []), turn]);
          return turn;
        });
        const leave = (turn: Deferred.Deferred<void>) =>
          Effect.sync(() => setQueue(key, queues.get(key)?.filter((other) => other !== turn) ?? []));
        return Effect.flatMap(Effect.acquireRelease(join, leave), Deferred.await);
      };

      return {
        hold: Effect.fnUntraced(function* (sessionKey) {
          yield* takeTurn(sessionKey);
          while (true) {
            const claim = yield* storage.claim(`session ${sessionKey}`);
            if (claim) return claim;
            yield* Effect.sleep(CLAIM_RETRY_MS);
          }
        }),
        ensure: Effect.fnUntraced(function* (session, initial) {
          // A plugin that waits to be loaded must hear of the start of the session, and of the run that asks for it.
          yield* Effect.ignore(plugins.ensure({ for: "hooks" }));
          const fresh = { ...newEntry(session, crypto.randomUUID(), clock.unsafeCurrentTimeMillis()), ...initial };
          const entry =
            (yield* store.update(session.sessionKey, (found) => (found ? undefined : { entry: fresh }))) ?? fresh;
          const { sessionId, sessionKey, agentId } = entry;
          if (sessionId === fresh.sessionId) {
            hooks.notify("session_start", { sessionId, sessionKey }, { sessionId, sessionKey, agentId });
          }
          return entry;
        }),
      };
    }),
  );
