import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { mayWritePrompt } from "../../domain/plugins/owner.js";
import { sessionNotFound } from "../../domain/sessions/errors.js";
import { type Injection, injectionsOf, MAX_PENDING, newInjection, prefixOf } from "../../domain/sessions/injection.js";
import type { Write } from "../../domain/storage/records.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Storage } from "../../services/ports/storage.js";
import { type Enqueued, Injections } from "../../services/sessions/injections.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { makeInOrder } from "../bridge/in-order.js";

const FULL: Problem = {
  code: "injection_limit",
  message: `Refused: the plugin has ${MAX_PENDING} injections waiting in this session.`,
  fix: "Give them a ttlMs or an idempotencyKey, or wait for a turn.",
};

const refused = (refusal: Problem): Enqueued => ({ enqueued: false, id: "", refusal });

export const injectionsLayer: Layer.Layer<Injections, never, PluginCatalog | SessionStore | Storage> = Layer.effect(
  Injections,
  Effect.gen(function* () {
    const catalog = yield* PluginCatalog;
    const storage = yield* Storage;
    const store = yield* SessionStore;
    const clock = yield* Effect.clock;

    /** Plugins often do not wait for an injection. It still keeps its place, and reaches the next prompt. */
    const inOrder = makeInOrder();

    /** By the config, so that a plugin that has not loaded yet after a restart loses nothing. */
    const mayInject = ({ pluginId }: Injection): boolean =>
      catalog.plugins.some(
        ({ id, enablement, entry }) =>
          id === pluginId && enablement.enabled && mayWritePrompt({ hooks: entry.hooks ?? {} }),
      );

    return {
      // Each injection raises a count on the entry. So the limit and the keys hold among writers in any process, and
      // no record's key is used twice: a turn cannot consume one that it has not seen.
      enqueue: Effect.fnUntraced(
        function* (owner, request) {
          const keyPrefix = prefixOf(owner.id);
          const value = newInjection(owner, request, crypto.randomUUID(), clock.unsafeCurrentTimeMillis());
          const { id, createdAt, ttlMs } = value;
          const expiry = ttlMs !== undefined && {
            expiresAtMs: Math.min(Math.ceil(createdAt + ttlMs), Number.MAX_SAFE_INTEGER),
          };
          let enqueued = false;
          while (!enqueued) {
            const seen = yield* store.get(request.sessionKey);
            if (!seen) return refused(sessionNotFound(request.sessionKey));
            const space = injectionsOf(seen);
            const waiting = yield* storage.list(space, { keyPrefix });
            if (waiting.some((record) => (record.value as Injection).id === id)) return { enqueued, id };
            if (waiting.length >= MAX_PENDING) return refused(FULL);
            const rank = (seen.injectionCount ?? 0) + 1;
            const put: Write = { op: "put", space, key: keyPrefix + rank, rank, value, ...expiry };
            yield* store.update(request.sessionKey, (entry) => {
              enqueued = entry?.sessionId === seen.sessionId && entry.injectionCount === seen.injectionCount;
              return entry && enqueued ? { entry: { ...entry, injectionCount: rank }, also: [put] } : undefined;
            });
          }
          return { enqueued, id };
        },
        (work, _owner, request) => inOrder(request.sessionKey, work),
      ),
      pending: (entry) => {
        const space = injectionsOf(entry);
        const listed = Effect.suspend(() =>
          Effect.zipRight(inOrder.settled(entry.sessionKey), storage.list(space, { orderBy: "rank" })),
        );
        return Effect.map(listed, (records) => ({
          injections: records.map(({ value }) => value as Injection).filter(mayInject),
          consume: records.map(({ key }): Write => ({ op: "delete", space, key })),
        }));
      },
    };
  }),
);
