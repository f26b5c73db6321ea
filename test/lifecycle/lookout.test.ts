import { EventEmitter, once } from "node:events";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import { expect, it, onTestFinished } from "vitest";
import { patrol } from "../../src/layers/replicas/patrol.js";
import { Replicas } from "../../src/services/host/replicas.js";
import { Reporter } from "../../src/services/host/reporter.js";
import { Timekeeper } from "../../src/services/ports/timekeeper.js";

/** A patrol whose sweeps are `script`, in turn, and whose lulls end when the test says so. */
const patrolling = async (...script: Effect.Effect<unknown, any>[]) => {
  const signals = new EventEmitter();
  const state = { sweeps: 0, isUp: true, logged: [] as string[] };
  const lull = Effect.async<void>((resume) => {
    const end = () => resume(Effect.void);
    signals.once("lull", end).emit("resting");
    return Effect.sync(() => signals.off("lull", end));
  });
  const untilResting = async (cause: () => unknown) => {
    const resting = once(signals, "resting");
    await cause();
    await resting;
  };
  const scope = Effect.runSync(Scope.make());
  onTestFinished(() => Effect.runPromise(Scope.close(scope, Exit.void)));
  const start = patrol(
    "It failed",
    Effect.suspend(() => script[state.sweeps++] ?? Effect.void),
  ).pipe(
    Effect.provideService(Replicas, { isUp: () => state.isUp, watch: (hear) => signals.on("change", hear) } as any),
    Effect.provideService(Reporter, { incident: ({ message }) => state.logged.push(message) } as any),
    Effect.provideService(Timekeeper, { lull } as any),
    Scope.extend(scope),
  );
  await untilResting(() => Effect.runPromise(start));
  return {
    state,
    lull: () => untilResting(() => signals.emit("lull")),
    change: (type: string) => untilResting(() => signals.emit("change", { type })),
  };
};

it.each([
  ["a defect", Effect.die(new Error("torn")), ["It failed: torn"]],
  ["a failure", Effect.fail({ code: "storage_failed", message: "full", fix: "" }), ["It failed: full"]],
  ["an outage", Effect.fail({ code: "storage_unavailable", message: "away", fix: "" }), []],
  ["work that was interrupted", Effect.interrupt, []],
])("goes on at the next lull after %s, and logs it at most once", async (_name, fault, logged) => {
  const { state, lull, change } = await patrolling(fault, fault);
  await change("left");
  await lull();
  await lull();
  expect(state).toMatchObject({ sweeps: 3, logged });
});

it("logs a fault again that comes back after a success", async () => {
  const torn = Effect.die(new Error("torn"));
  const { state, change } = await patrolling(torn, Effect.void, torn);
  for (let round = 0; round < 3; round++) await change("left");
  expect(state.logged).toEqual(["It failed: torn", "It failed: torn"]);
});

it("looks at every fifth lull when nothing nudges it", async () => {
  const { state, lull } = await patrolling();
  for (let round = 0; round < 9; round++) await lull();
  expect(state.sweeps).toBe(1);
  await lull();
  expect(state.sweeps).toBe(2);
});

it("does not look while the store is away, and looks as soon as it is back", async () => {
  const { state, change } = await patrolling();
  state.isUp = false;
  await change("left");
  expect(state.sweeps).toBe(0);
  state.isUp = true;
  await change("back");
  expect(state.sweeps).toBe(1);
});
