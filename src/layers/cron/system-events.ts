import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { CronError } from "../../domain/cron/job.js";
import type { Stored, Write } from "../../domain/storage/records.js";
import { type SystemEvent, SystemEvents } from "../../services/cron/system-events.js";
import { Storage } from "../../services/ports/storage.js";
import { makeInOrder } from "../bridge/in-order.js";

/** A key is the session's, and then a place in its queue. The rank is 1 for an event that wakes. */
const EVENTS = "system-events";

const MAX_WAITING = 100;
const MAX_TEXT_LENGTH = 100_000;

type Waiting = Stored<SystemEvent & { readonly atMs: number; readonly place: number }>;

const tooMuch = (message: string, fix: string): CronError => new CronError({ code: "cron_limit", message, fix });

const drop = ({ key }: Waiting): Write => ({ op: "delete", space: EVENTS, key });

/** Every line is marked, so that a text of several lines cannot pass for the user's. */
const linesOf = ({ value: { text, atMs } }: Waiting): ReadonlyArray<string> =>
  `[${new Date(atMs).toISOString().slice(0, 19)}Z] ${text}`.split(/\r\n?|\n/).map((line) => `System: ${line}`);

export const systemEventsLayer: Layer.Layer<SystemEvents, never, Storage> = Layer.effect(
  SystemEvents,
  Effect.zipWith(Storage, Effect.clock, (storage, clock): SystemEvents["Type"] => {
    const waitingIn = (sessionKey: string) =>
      Effect.map(storage.list(EVENTS, { keyPrefix: `${sessionKey}\n` }), (found) => found as ReadonlyArray<Waiting>);

    const plan: SystemEvents["Type"]["plan"] = Effect.fnUntraced(function* ({ replace, ...event }) {
      const { sessionKey, contextKey, wakes } = event;
      const text = event.text.trim();
      if (text.length > MAX_TEXT_LENGTH) {
        return yield* tooMuch(`A system event may have ${MAX_TEXT_LENGTH} characters.`, "Shorten it.");
      }
      const waiting = yield* waitingIn(sessionKey);
      const last = waiting.at(-1)?.value;
      if (!text || (last?.text === text && last.contextKey === contextKey && !wakes)) return [];
      const replaced = waiting.filter(({ value }) => replace && contextKey && value.contextKey === contextKey);
      if (waiting.length - replaced.length >= MAX_WAITING) {
        return yield* tooMuch(`${sessionKey} has ${MAX_WAITING} system events waiting.`, "Run a turn in that session.");
      }
      const place = (last?.place ?? 0) + 1;
      // The random part keeps a turn from consuming an event that came after it had read the queue.
      const key = `${sessionKey}\n${String(place).padStart(15, "0")} ${crypto.randomUUID()}`;
      const value = { ...event, text, place, atMs: clock.unsafeCurrentTimeMillis() };
      return [...replaced.map(drop), { op: "put", space: EVENTS, key, value, rank: wakes ? 1 : 0 } as const];
    });

    // So that two which come close together keep their order, and the second sees the first.
    const inOrder = makeInOrder();

    return {
      plan,
      enqueue: (event) =>
        inOrder(
          event.sessionKey,
          Effect.flatMap(plan(event), (writes) => (writes.length > 0 ? storage.commit(writes) : Effect.succeed(false))),
        ),
      pending: (sessionKey) =>
        Effect.map(
          Effect.suspend(() => Effect.zipRight(inOrder.settled(sessionKey), waitingIn(sessionKey))),
          (found) => ({ lines: found.flatMap(linesOf), consume: found.map(drop) }),
        ),
      waking: Effect.map(storage.list(EVENTS, { orderBy: "rank", minRank: 1 }), (found) =>
        (found as ReadonlyArray<Waiting>).map(({ key, value }) => ({ key, sessionKey: value.sessionKey })),
      ),
    };
  }),
);
