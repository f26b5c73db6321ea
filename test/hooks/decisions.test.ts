import { describe, expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import { hooks } from "../../src/domain/hooks/table.js";
import { inline } from "../support/host.js";
import { fc } from "../support/property.js";
import { ALL, hooksWhere } from "./expected.js";
import { EVENT, forAll, held, nextTurn, openHost, SEATS, scripted, throws } from "./support.js";

it("has an expectation for every hook, and a row for every expectation", () => {
  expect(Object.keys(hooks).sort()).toEqual(ALL.toSorted());
});

it.scoped("starts every hook's handlers by priority, and ties in order of registration", () => {
  const priorities = fc.array(fc.constantFrom(undefined, -1, 0, 0.5, 2, 10), { maxLength: 4 });
  return forAll(
    fc.array(priorities, { minLength: 1, maxLength: 3 }),
    function* (plan) {
      let ran: string[] = [];
      const plugins = plan.map((own, p) => own.map((priority, h) => ({ name: `${p}.${h}`, priority })));
      const register = (own) => (api) => {
        for (const hook of ALL.filter((name) => name !== "deactivate")) {
          for (const { name, priority } of own) api.on(hook, () => void ran.push(name), { priority });
        }
      };
      const host = yield* openHost(plugins.map((own, p) => inline(`p${p}`, register(own), {}, true)));
      const order = [10, 2, 0.5, 0, -1].flatMap((rank) =>
        plugins.flat().filter(({ priority = 0 }) => priority === rank),
      );
      for (const hook of ALL) {
        ran = [];
        yield* host.hooks.run(hook, EVENT, {});
        expect(ran, hook).toEqual(order.map(({ name }) => name));
      }
    },
    15,
  );
});

describe.each(hooksWhere(({ merge }) => merge))("%s", (hook, { run, merge, closed, chained }: any) => {
  const silence =
    hook === "before_agent_run" ? fc.constant(undefined) : fc.constantFrom(undefined, null, false, "text");
  const step = fc.record({
    answer: fc.oneof({ arbitrary: merge.answer, weight: 4 }, { arbitrary: silence, weight: 1 }),
    fails: fc.constantFrom(...(closed ? [false] : [false, false, false, true])),
    later: run === "sync" ? fc.constant(false) : fc.boolean(),
  });
  const isOpinion = ({ answer, fails }) => !fails && typeof answer === "object" && answer !== null;

  it.scoped("merges the answers, stops at a terminal one, and hands on the right event", () =>
    Effect.flatMap(scripted(hook), (host) =>
      forAll(fc.array(step, { maxLength: SEATS.length }), function* (steps) {
        const seen: any[] = [];
        const decision = yield* host.run(
          steps.map(({ answer, fails, later }) => (event) => {
            seen.push(structuredClone(event));
            const give = fails ? throws : () => structuredClone(answer);
            return later ? Promise.resolve().then(give) : give();
          }),
        );

        const end = steps.findIndex((it) => isOpinion(it) && merge.terminal?.(it.answer));
        const ran = end < 0 ? steps : steps.slice(0, end + 1);
        const opinions = (upTo: number) =>
          ran
            .slice(0, upTo)
            .flatMap((it, seat) =>
              isOpinion(it) ? [Object.defineProperty({ ...it.answer }, "from", { value: SEATS[seat] })] : [],
            );
        expect(decision).toEqual({ result: merge.decide(opinions(ran.length)), endedBy: SEATS[end] });
        expect(seen).toEqual(
          ran.map((_, seat) =>
            chained ? { ...EVENT, [chained]: merge.decide(opinions(seat))?.[chained] ?? EVENT[chained] } : EVENT,
          ),
        );
      }),
    ),
  );

  if (run === "sequence") {
    it.scoped("awaits each handler before it starts the next", () =>
      Effect.gen(function* () {
        const host = yield* scripted(hook);
        const slow = held();
        let started = false;
        const running = yield* Effect.fork(
          host.run([
            slow.handler,
            () => {
              started = true;
            },
          ]),
        );
        yield* slow.called;
        yield* nextTurn;
        expect(started).toBe(false);
        slow.resolve();
        yield* Fiber.join(running);
        expect(started).toBe(true);
      }),
    );
  }

  it.scoped(closed ? "fails closed" : "skips a handler that fails, and logs it", () =>
    Effect.gen(function* () {
      for (const failing of run === "sync" ? [throws] : [throws, async () => throws()]) {
        const host = yield* scripted(hook);
        let reached = false;
        const last = () => {
          reached = true;
          return merge.sample;
        };
        expect(yield* Effect.merge(host.run([() => undefined, failing, last]))).toMatchObject(
          closed ? { _tag: "HookError", code: "hook_failed", pluginId: "p1", hook } : { result: merge.sample },
        );
        expect(reached).toBe(!closed);
        expect(host.incidents()).toMatchObject([
          { level: "error", pluginId: "p1", registration: hook, message: expect.stringContaining("boom") },
        ]);
      }
    }),
  );
});

describe.each(hooksWhere(({ run }) => run === "sync"))("%s, which cannot wait", (hook) => {
  it.scoped("drops a promise with a warning, and decides at once", () =>
    Effect.gen(function* () {
      const host = yield* scripted(hook);
      const handlers = [
        () => ({ message: { role: "kept" } }),
        async () => ({ message: { role: "dropped" }, block: true }),
        async () => throws(),
      ];
      expect(Effect.runSync(host.run(handlers))).toEqual({ result: { message: { role: "kept" } } });
      expect(host.incidents()).toMatchObject([
        { level: "warn", pluginId: "p1" },
        { level: "warn", pluginId: "p2" },
      ]);
      yield* nextTurn;
    }),
  );
});

describe.each(hooksWhere(({ run }) => run === "parallel"))("%s", (hook) => {
  const ends = {
    completed: (it) => it.resolve({ block: true }),
    skipped: (it) => it.resolve(),
    error: (it) => it.reject(1),
  };
  const plan = fc.tuple(
    fc.array(fc.constantFrom(...Object.keys(ends)), { minLength: 4, maxLength: 4 }),
    fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }),
  );

  it.scoped("starts all observers together, waits for them all, and decides nothing", () =>
    Effect.flatMap(scripted(hook), (host) =>
      forAll(
        plan,
        function* ([statuses, order]) {
          const observers = SEATS.map(held);
          const running = yield* Effect.fork(host.run(observers.map(({ handler }) => handler)));
          yield* Effect.all(observers.map(({ called }) => called));
          for (const seat of order) {
            expect(running.unsafePoll()).toBeNull();
            ends[statuses[seat]](observers[seat]);
            yield* nextTurn;
          }
          expect(yield* Fiber.join(running)).toMatchObject({
            result: undefined,
            answers: SEATS.map((pluginId, seat) => ({ pluginId, status: statuses[seat] })),
          });
        },
        10,
      ),
    ),
  );
});
