import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as TestClock from "effect/TestClock";
import { inline } from "../support/host.js";
import { fc } from "../support/property.js";
import { forAll, held, openHost, throws } from "./support.js";

/** Fails unless the handler is cut off after exactly `ms`. */
const expectLimit = (slow, work: Effect.Effect<any, any>, ms: number) =>
  Effect.gen(function* () {
    const running = yield* Effect.fork(Effect.flip(work));
    yield* slow.called;
    yield* TestClock.adjust(ms - 1);
    expect(running.unsafePoll()).toBeNull();
    yield* TestClock.adjust(1);
    expect(yield* Fiber.join(running)).toMatchObject({ _tag: "HookError", code: "hook_timeout", pluginId: "p0" });
  });

describe("trusted policies", () => {
  const policy = (id: string, evaluate, { bundled = false, matcher = undefined as any } = {}) =>
    inline(
      id,
      (api) => api.registerTrustedToolPolicy({ id: "rule", description: "A rule", evaluate, matcher }),
      bundled ? {} : { contracts: { trustedToolPolicies: ["rule"] } },
      bundled,
    );
  const ask = (host, toolName = "read"): Effect.Effect<any, any> =>
    host.hooks.policies({ toolName, params: { path: "a" } }, { toolName });
  const judge = (evaluators: any[], entries = {}) =>
    Effect.flatMap(
      openHost(
        evaluators.map((evaluate, seat) => policy(`p${seat}`, evaluate)),
        entries,
      ),
      (host) => ask(host),
    );

  it.scoped("run bundled plugins' first, then in load order", () =>
    forAll(
      fc.array(fc.boolean(), { maxLength: 6 }),
      function* (origins) {
        const ran: number[] = [];
        yield* ask(yield* openHost(origins.map((bundled, n) => policy(`p${n}`, () => void ran.push(n), { bundled }))));
        const seats = [...origins.keys()];
        expect(ran).toEqual([...seats.filter((n) => origins[n]), ...seats.filter((n) => !origins[n])]);
      },
      20,
    ),
  );

  it.scoped("replace the params, and hand them on, also after a request for approval", () =>
    Effect.gen(function* () {
      const { result } = yield* judge([
        () => ({ params: { step: 1 }, requireApproval: { title: "first" } }),
        ({ params }) => {
          params.step = 100;
        },
        async ({ params }) => ({ params: { ...params, step: params.step + 1 }, requireApproval: { title: "second" } }),
      ]);
      expect(result).toEqual({ params: { step: 2 }, requireApproval: { title: "first", pluginId: "p0" } });
    }),
  );

  it.scoped.each([
    { allow: false, reason: "no" },
    { allow: false, blockReason: "no" },
    { block: true, blockReason: "no" },
    { allow: true, block: true, blockReason: "no" },
  ])("end at %j, whatever was allowed before", (refusal) =>
    Effect.map(judge([() => ({ allow: true, block: false }), () => refusal, throws]), (decision) =>
      expect(decision).toEqual({ result: { block: true, blockReason: "no" }, endedBy: "p1" }),
    ),
  );

  it.scoped("fail closed", () =>
    Effect.map(Effect.flip(judge([() => undefined, throws, () => ({ allow: true })])), (error) =>
      expect(error).toMatchObject({ _tag: "HookError", pluginId: "p1", hook: "policy rule" }),
    ),
  );

  it.scoped.each([
    [{}, 15_000],
    [{ timeouts: { before_tool_call: 40 } }, 40],
  ])("have a time limit: %j", ([hooks, ms]: any) => {
    const slow = held();
    return expectLimit(slow, judge([slow.handler], { p0: { hooks } }), ms);
  });

  it.scoped("judge only the tools that their matcher names", () =>
    Effect.gen(function* () {
      const host = yield* openHost([policy("p", () => ({ block: true }), { matcher: ["exec"] })]);
      expect((yield* ask(host, "exec")).endedBy).toBe("p");
      expect((yield* ask(host, "read")).result).toBeUndefined();
    }),
  );

  it.scoped("may ask for their session state", () =>
    Effect.map(judge([(_event, ctx) => ({ block: ctx.getSessionExtension("lock") === undefined })]), ({ endedBy }) =>
      expect(endedBy).toBe("p0"),
    ),
  );
});

describe("result middleware", () => {
  const text = (value: string) => ({ type: "text", text: value });
  const plain = (value = "tool") => ({ content: [text(value)], details: {} });
  const nested = (depth: number) => (depth === 0 ? 1 : { in: nested(depth - 1) });
  const keys = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, n) => [n, n]));
  const image = (length: number) => ({ type: "image", mimeType: "image/png", data: "A".repeat(length) });
  const append = (suffix: string) => async (event) => ({ result: plain(event.result.content[0].text + suffix) });

  /** Each plugin is a list of calls of `registerAgentToolResultMiddleware`. */
  const hostWith = (plugins: any[][], entries = {}) =>
    openHost(
      plugins.map((calls, seat) =>
        inline(`p${seat}`, (api) => calls.map((args) => api.registerAgentToolResultMiddleware(...[args].flat())), {
          contracts: { agentToolResultMiddleware: ["openclaw", "codex"] },
        }),
      ),
      entries,
    );
  const pass = (host, result: any = plain(), toolName = "read", runtime = "openclaw"): Effect.Effect<any, any> =>
    host.hooks.middleware({ toolCallId: "1", toolName, args: {}, result }, { runtime });
  const through = (handlers: any[], result?: object) =>
    Effect.flatMap(hostWith([handlers]), (host) => pass(host, result));

  it.scoped("is chained in order of registration, and may answer nothing", () =>
    Effect.gen(function* () {
      const host = yield* hostWith([[append(" 1"), () => {}], [append(" 2")]]);
      expect(yield* pass(host)).toEqual(plain("tool 1 2"));
    }),
  );

  it.scoped("may change the event's result in place", () =>
    Effect.gen(function* () {
      const edit = (event) => void event.result.content.push(text("more"));
      const swap = (event) => {
        event.result = plain("swapped");
      };
      expect((yield* through([swap, edit])).content).toEqual([text("swapped"), text("more")]);
    }),
  );

  it.scoped("runs a function once, for each runtime and tool that one of its registrations names", () =>
    Effect.gen(function* () {
      const mark = append("!");
      const host = yield* hostWith([
        [
          [mark, { runtimes: ["openclaw"], matcher: ["read"] }],
          [mark, { runtimes: ["pi"], matcher: ["read", "write"] }],
          [mark, { runtimes: ["codex"], matcher: ["exec"] }],
        ],
      ]);
      const marked = (runtime) =>
        Effect.forEach(["read", "write", "exec"], (tool) =>
          Effect.map(pass(host, plain(""), tool, runtime), ({ content }) => content[0].text),
        );
      expect(yield* marked("openclaw")).toEqual(["!", "!", ""]);
      expect(yield* marked("codex")).toEqual(["", "", "!"]);
    }),
  );

  const limits: Record<string, (over: number) => object> = {
    blocks: (over) => ({ content: Array(200 + over).fill(text("a")) }),
    text: (over) => plain("a".repeat(100_000 + over)),
    image: (over) => ({ content: [image(5_000_000 + over)] }),
    "bytes of details": (over) => ({ content: [], details: "a".repeat(99_998 + over) }),
    "depth of details": (over) => ({ content: [], details: nested(20 + over) }),
    "keys of details": (over) => ({ content: [], details: keys(1_000 + over) }),
  };

  it.scoped.each(Object.keys(limits))("is held to the limit on %s, and given input that fits it", (name) =>
    Effect.gen(function* () {
      const [fits, tooBig] = [limits[name](0), limits[name](1)];
      expect((yield* through([() => ({ result: fits })])) === fits).toBe(true);
      expect((yield* Effect.flip(through([() => ({ result: tooBig })]))).code).toBe("hook_failed");
      const trimmed = yield* through([({ result }) => ({ result })], tooBig);
      expect(JSON.stringify(trimmed).length).toBeLessThan(JSON.stringify(tooBig).length);
    }),
  );

  it.scoped("leaves a result whole when none is meant for its tool", () =>
    Effect.gen(function* () {
      const large = limits.text(1);
      expect(yield* through([[throws, { matcher: ["exec"] }]], large)).toBe(large);
    }),
  );

  it.scoped.each([
    { fault: "a throw", handler: throws },
    { fault: "a null result", handler: () => ({ result: null }) },
    { fault: "a block with no text", handler: () => ({ result: { content: [{ type: "text" }] } }) },
    {
      fault: "a result spoilt in place",
      handler: (event) => {
        event.result.content = "gone";
      },
    },
  ])("fails closed on $fault", ({ handler }) =>
    Effect.gen(function* () {
      let reached = false;
      const error = yield* Effect.flip(
        through([
          handler,
          () => {
            reached = true;
          },
        ]),
      );
      expect(error).toMatchObject({ _tag: "HookError", code: "hook_failed", pluginId: "p0" });
      expect(reached).toBe(false);
    }),
  );

  it.scoped.each([
    [{}, 15_000],
    [{ timeouts: { after_tool_call: 40 } }, 40],
  ])("has a time limit: %j", ([hooks, ms]: any) => {
    const slow = held();
    return Effect.flatMap(hostWith([[slow.handler]], { p0: { hooks } }), (host) => expectLimit(slow, pass(host), ms));
  });
});
