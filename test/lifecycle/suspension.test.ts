import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as TestClock from "effect/TestClock";
import { runDetachedWebhookWork } from "../../src/adapters/plugin-sdk/webhook-request-guards.js";
import { LEASE_MS, phaseOf, prepare, statusOf } from "../../src/domain/gateway/suspension.js";
import { deferred } from "../hooks/support.js";
import { inline } from "../support/host.js";
import { fc } from "../support/property.js";
import { answering, journal, liveHost } from "./support.js";

const busyHost = Effect.gen(function* () {
  const { note, until } = journal();
  const work = deferred();
  const host = yield* liveHost([
    inline("p", (api) => {
      api.registerTool(answering("quick", () => 1));
      api.registerTool(answering("slow", () => note("called") ?? work.promise));
      api.registerTool(answering("detach", () => void runDetachedWebhookWork(() => work.promise)));
    }),
  ]);
  const phases = () => host.events.map(({ payload }) => payload.phase);
  return { ...host, phases, called: until("called"), finish: work.resolve };
});

it.scoped("refuses new work from a prepare to its resume", () =>
  Effect.gen(function* () {
    const { suspension, call, reload, phases } = yield* busyHost;
    const lease: any = yield* suspension.prepare({ requestId: "r" });
    expect(lease).toMatchObject({ status: "ready", expiresAtMs: 120_000, activeCount: 0, blockers: [] });
    expect((yield* Effect.flip(call("quick"))).code).toBe("host_suspended");
    expect((yield* Effect.flip(reload())).code).toBe("host_suspended");
    for (const attempt of [
      suspension.prepare({ requestId: "other" }),
      suspension.status("x"),
      suspension.resume("x"),
    ]) {
      const conflict = yield* Effect.flip(attempt as Effect.Effect<any, any>);
      expect(conflict.code).toBe("suspension_conflict");
      expect(conflict.message).not.toContain(lease.suspensionId);
    }
    expect(yield* suspension.resume(lease.suspensionId)).toBe(true);
    expect(yield* suspension.resume(lease.suspensionId)).toBe(false);
    expect(yield* suspension.status(lease.suspensionId)).toEqual({ status: "running" });
    expect(yield* call("quick")).toBe(1);
    expect(phases()).toEqual(["prepared", "accepting"]);
  }),
);

it.scoped("is refused by a busy gateway, or with drain waits for its calls and cuts none", () =>
  Effect.gen(function* () {
    const host = yield* busyHost;
    const slow = yield* Effect.fork(host.call("slow"));
    yield* host.called;
    expect(yield* host.suspension.prepare({ requestId: "r" })).toMatchObject({ status: "busy", activeCount: 1 });
    expect(yield* host.call("quick")).toBe(1);

    const lease: any = yield* host.suspension.prepare({ requestId: "r", drain: true });
    yield* TestClock.adjust(60_000);
    expect(yield* host.suspension.status(lease.suspensionId)).toMatchObject({ status: "draining", activeCount: 1 });
    host.finish("done");
    expect(yield* Fiber.join(slow)).toBe("done");
    yield* TestClock.adjust(0);
    expect(yield* host.suspension.status(lease.suspensionId)).toEqual({ status: "ready", expiresAtMs: 120_000 });
    expect(host.phases()).toEqual(["draining", "prepared"]);
  }),
);

it.scoped("waits for detached work, and so does closing", () =>
  Effect.gen(function* () {
    const host = yield* busyHost;
    yield* host.call("detach");
    expect(yield* host.suspension.prepare({ requestId: "r" })).toMatchObject({
      status: "busy",
      blockers: [{ count: 1, message: "1 detached webhook task" }],
    });
    const closing = yield* Effect.fork(host.close());
    yield* TestClock.adjust(9_999);
    expect(closing.unsafePoll()).toBeNull();
    host.finish();
    yield* Fiber.join(closing);
  }),
);

it.scoped("ends by itself two minutes after it was last renewed", () =>
  Effect.gen(function* () {
    const { suspension, call } = yield* busyHost;
    const first: any = yield* suspension.prepare({ requestId: "r" });
    yield* TestClock.adjust(100_000);
    expect(yield* suspension.prepare({ requestId: "r" })).toEqual({ ...first, expiresAtMs: 220_000 });
    yield* TestClock.adjust(119_999);
    expect(suspension.phase()).toBe("prepared");
    yield* TestClock.adjust(1);
    expect(yield* call("quick")).toBe(1);
  }),
);

it("never says ready while work is under way, and gives a lease to one request at a time", () => {
  const count = fc.nat(2);
  const request = fc.record({ requestId: fc.constantFrom("a", "b"), drain: fc.boolean() });
  const step = fc.tuple(request, fc.record({ request: count, detached: count, background: count }));
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      let held;
      for (const [now, [asked, census]] of steps.entries()) {
        const next = prepare(held, asked, { census, now, newId: `id${now}` });
        const isHolder = !held || (held.requestId === asked.requestId && held.drain === asked.drain);
        expect(next !== undefined).toBe(isHolder);
        if (!next) continue;
        const active = census.request + census.detached + census.background;
        expect(next.answer).toMatchObject({ activeCount: active });
        expect(next.answer.status === "ready").toBe(active === 0);
        expect(next.lease === undefined).toBe(next.answer.status === "busy");
        if (next.lease) {
          expect(next.lease).toMatchObject({
            suspensionId: held?.suspensionId ?? `id${now}`,
            expiresAtMs: now + LEASE_MS,
          });
          expect(statusOf(next.lease, census).status).toBe(next.answer.status);
          expect(phaseOf(next.lease, census)).toBe(active === 0 ? "prepared" : "draining");
        }
        held = next.lease;
      }
    }),
  );
});
