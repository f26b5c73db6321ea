import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as TestClock from "effect/TestClock";
import { echoTool, inline } from "../support/host.js";
import { fc } from "../support/property.js";
import { hooksWhere } from "./expected.js";
import { EVENT, forAll, held, never, nextTurn, openHost, scripted } from "./support.js";

const awaited = hooksWhere(({ run }) => run !== "sync");

describe.each(awaited)("%s", (hook, { seconds, closed, merge }: any) => {
  it.scoped(seconds ? `gives a handler ${seconds} s, and ignores its late answer` : "waits without a limit", () =>
    Effect.gen(function* () {
      const host = yield* scripted(hook);
      const [slow, next] = [held(), held()];
      const running = yield* Effect.fork(host.run(merge ? [slow.handler, next.handler] : [slow.handler]));
      const { abortSignal } = yield* slow.called;

      yield* TestClock.adjust(seconds ? seconds * 1000 - 1 : "1 day");
      expect(abortSignal.aborted).toBe(false);
      expect(running.unsafePoll()).toBeNull();
      if (!seconds) return;

      yield* TestClock.adjust(1);
      expect(abortSignal.reason.name).toBe("TimeoutError");
      slow.resolve(merge?.sample);
      yield* nextTurn;
      next.resolve();
      const outcome = yield* Effect.merge(Fiber.join(running));
      if (closed) expect(outcome).toMatchObject({ _tag: "HookError", code: "hook_timeout", pluginId: "p0", hook });
      else expect(outcome).toHaveProperty("result", undefined);
      expect(host.incidents()).toMatchObject([{ code: "hook_timeout", pluginId: "p0", registration: hook }]);
    }),
  );
});

it.scoped(
  "takes the operator's limit for the hook, then for the plugin, then the plugin's own, then the default",
  () => {
    const limit = fc.option(fc.integer({ min: 1, max: 600_000 }), { nil: undefined, freq: 2 });
    const rows = awaited.filter(([hook]) => hook !== "deactivate");
    return forAll(
      fc.tuple(limit, limit, limit),
      function* ([forHook, forPlugin, asked]) {
        const timeouts = forHook && Object.fromEntries(rows.map(([hook]) => [hook, forHook]));
        const register = (api) => rows.map(([hook]) => api.on(hook, never, { timeoutMs: asked }));
        const hooks = JSON.parse(JSON.stringify({ timeouts, timeoutMs: forPlugin }));
        const host = yield* openHost([inline("p", register, {}, true)], { p: { hooks } });
        const chosen = forHook ?? forPlugin ?? asked;
        for (const [hook] of rows) yield* Effect.forkScoped(host.hooks.run(hook, EVENT, {}));
        yield* nextTurn;

        // One jump, before any timer is set: each limit counts from its handler's start all the same.
        yield* TestClock.adjust(600_000);
        const logged = Object.fromEntries(host.incidents().map((it) => [it.registration, it]));
        for (const [hook, { seconds }] of rows) {
          const ms = chosen ?? (seconds && seconds * 1000);
          expect(logged[hook]?.message, hook).toEqual(ms && expect.stringContaining(` ${ms} ms`));
          if (ms)
            expect(logged[hook].fix).toContain(`plugins.entries.p.hooks.${forHook ? `timeouts.${hook}` : "timeoutMs"}`);
        }
      },
      10,
    );
  },
);

it.scoped.each([0, -5, Number.NaN, "10"])("falls back to the default for a timeoutMs of %s", (timeoutMs) =>
  Effect.gen(function* () {
    const host = yield* scripted("before_tool_call", { timeoutMs });
    const slow = held();
    const running = yield* Effect.fork(Effect.flip(host.run([slow.handler])));
    yield* slow.called;
    yield* TestClock.adjust("15 seconds");
    expect((yield* Fiber.join(running)).message).toContain("15000 ms");
  }),
);

it.scoped("gives each handler its whole time, however long those before it took", () =>
  Effect.gen(function* () {
    const host = yield* scripted("before_tool_call");
    const slow = [held(), held()];
    const running = yield* Effect.fork(host.run(slow.map(({ handler }) => handler)));
    for (const { called, resolve } of slow) {
      yield* called;
      yield* TestClock.adjust("14 seconds");
      resolve({ blockReason: "in time" });
    }
    expect(yield* Fiber.join(running)).toEqual({ result: { blockReason: "in time" } });
  }),
);

describe("ctx.abortSignal", () => {
  it.scoped.each(["before_prompt_build", "agent_end"])(
    "fires only for the handler of %s that ran out of time",
    (hook) =>
      Effect.gen(function* () {
        const host = yield* scripted(hook);
        const contexts: any[] = [];
        const slow = held();
        const keep = (_event, ctx) => void contexts.push(ctx);
        const running = yield* Effect.fork(host.run([keep, slow.handler, keep]));
        const late = yield* slow.called;
        yield* TestClock.adjust("30 seconds");
        yield* Fiber.join(running);
        slow.reject(new Error("too late to matter"));
        yield* nextTurn;
        expect([...contexts, late].map((ctx) => ctx.abortSignal.aborted)).toEqual([false, false, true]);
        expect(host.incidents()).toHaveLength(1);
      }),
  );

  it.scoped("follows the caller's own signal too", () =>
    Effect.gen(function* () {
      const host = yield* scripted("cron_reconciled");
      const caller = new AbortController();
      let signal;
      yield* host.run(
        [
          (_event, ctx) => {
            signal = ctx.abortSignal;
          },
        ],
        EVENT,
        { abortSignal: caller.signal },
      );
      expect(signal.aborted).toBe(false);
      caller.abort("superseded");
      expect(signal.reason).toBe("superseded");
    }),
  );

  it.scoped("fires on interruption for the handler under way, on every hook, and no further handler starts", () =>
    Effect.forEach(awaited, ([hook, { run }]) =>
      Effect.gen(function* () {
        const host = yield* scripted(hook);
        const slow = held();
        const others: any[] = [];
        const keep = (_event, ctx) => void others.push(ctx);
        const running = yield* Effect.fork(host.run([keep, slow.handler, keep]));
        const { abortSignal } = yield* slow.called;
        yield* Fiber.interrupt(running);
        slow.resolve();
        yield* nextTurn;
        expect(abortSignal.aborted, hook).toBe(true);
        expect(
          others.map((ctx) => ctx.abortSignal.aborted),
          hook,
        ).toEqual(run === "parallel" ? [false, false] : [false]);
        expect(host.incidents()).toEqual([]);
      }),
    ),
  );
});

describe("a handler that never settles", () => {
  it.scoped("denies the tool call that it guards, and the log names its plugin", () =>
    Effect.gen(function* () {
      let ran = false;
      const stuck = held();
      const host = yield* openHost([
        inline("stuck", (api) => api.on("before_tool_call", stuck.handler)),
        inline("tools", (api) =>
          api.registerTool(
            echoTool("read", {
              execute: () => {
                ran = true;
              },
            }),
          ),
        ),
      ]);
      const call = yield* Effect.fork(Effect.flip(host.tools.invoke("read", {})));
      yield* stuck.called;
      yield* TestClock.adjust("15 seconds");
      expect(yield* Fiber.join(call)).toMatchObject({ code: "tool_blocked", pluginId: "stuck" });
      expect(ran).toBe(false);
      expect(host.logs.at(-1)).toMatchObject({ level: "error", source: "stuck", diagnostic: { code: "hook_timeout" } });
    }),
  );

  it.scoped("is skipped on a prompt hook, and the others count", () =>
    Effect.gen(function* () {
      const host = yield* scripted("before_prompt_build");
      const stuck = held();
      const running = yield* Effect.fork(
        host.run([() => ({ prependContext: "one" }), stuck.handler, async () => ({ prependContext: "two" })]),
      );
      yield* stuck.called;
      yield* TestClock.adjust("15 seconds");
      expect((yield* Fiber.join(running)).result).toEqual({ prependContext: "one\n\ntwo" });
      expect(host.logs.at(-1)).toMatchObject({ source: "p1", diagnostic: { code: "hook_timeout" } });
    }),
  );
});
