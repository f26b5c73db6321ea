import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as TestClock from "effect/TestClock";
import { echoTool, inline } from "../support/host.js";
import { EVENT, held, openHost } from "./support.js";

const hostWith = (hook: string, slow) =>
  openHost([
    inline("p", (api) => {
      api.registerTool(echoTool("read"));
      api.on(hook, slow.handler);
    }),
  ]);

it.scoped("lets a call under way finish, and refuses new ones", () =>
  Effect.gen(function* () {
    const gate = held();
    const host = yield* hostWith("before_tool_call", gate);
    const call = yield* Effect.fork(host.tools.invoke("read", {}));
    yield* gate.called;
    const closing = yield* Effect.fork(host.close);
    yield* TestClock.adjust(9_999);
    expect(closing.unsafePoll()).toBeNull();
    expect((yield* Effect.flip(host.tools.invoke("read", {}))).code).toBe("host_closed");

    gate.resolve({ params: { late: true } });
    expect((yield* Fiber.join(call)).details).toEqual({ late: true });
    yield* Fiber.join(closing);
  }),
);

it.scoped("waits for an observer that nobody else waits for", () =>
  Effect.gen(function* () {
    const observer = held();
    const host = yield* hostWith("after_tool_call", observer);
    yield* host.tools.invoke("read", {});
    const { abortSignal } = yield* observer.called;
    const closing = yield* Effect.fork(host.close);
    yield* TestClock.adjust(9_999);
    expect(closing.unsafePoll()).toBeNull();
    observer.resolve();
    yield* Fiber.join(closing);
    expect(abortSignal.aborted).toBe(false);
  }),
);

it.scoped.each(["before_tool_call", "before_dispatch", "after_tool_call"])(
  "aborts a handler of %s that outlasts the 10 s drain",
  (hook) =>
    Effect.gen(function* () {
      const stuck = held();
      const host = yield* hostWith(hook, stuck);
      const running = yield* Effect.fork(Effect.flip(host.activity.admit(host.hooks.run(hook, EVENT, {}))));
      const { abortSignal } = yield* stuck.called;
      const closing = yield* Effect.fork(host.close);
      yield* TestClock.adjust(0);
      yield* TestClock.adjust(10_000);
      yield* Fiber.join(closing);
      expect(yield* Fiber.join(running)).toMatchObject({ code: "host_closed" });
      expect(abortSignal.reason.code).toBe("host_closed");
    }),
);

it.scoped("does not wait for work that was interrupted", () =>
  Effect.gen(function* () {
    const stuck = held();
    const host = yield* hostWith("before_tool_call", stuck);
    const call = yield* Effect.fork(host.tools.invoke("read", {}));
    const { abortSignal } = yield* stuck.called;
    yield* Fiber.interrupt(call);
    yield* host.close;
    expect(abortSignal.reason.name).toBe("AbortError");
  }),
);

it.scoped("ends a wait that begins after the close", () =>
  Effect.gen(function* () {
    const host = yield* hostWith("before_dispatch", held());
    yield* host.close;
    expect(yield* Effect.flip(host.hooks.run("before_dispatch", EVENT, {}))).toMatchObject({ code: "host_closed" });
  }),
);

it.scoped("drains, and then aborts, also when the fiber that owns the host is interrupted", () =>
  Effect.gen(function* () {
    const observer = held();
    const owner = yield* Effect.fork(
      Effect.scoped(
        Effect.flatMap(hostWith("after_tool_call", observer), (host) =>
          Effect.zipRight(host.tools.invoke("read", {}), Effect.never),
        ),
      ),
    );
    const { abortSignal } = yield* observer.called;
    yield* Fiber.interruptFork(owner);
    yield* TestClock.adjust(9_999);
    expect(abortSignal.aborted).toBe(false);
    yield* TestClock.adjust(1);
    yield* Fiber.await(owner);
    expect(abortSignal.aborted).toBe(true);
  }),
);
