import { EventEmitter } from "node:events";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import * as TestClock from "effect/TestClock";
import * as TestContext from "effect/TestContext";
import { onTestFinished } from "vitest";
import { timekeeperLayer } from "../../src/adapters/cron/timekeeper.js";
import { nodePorts } from "../../src/adapters/presets/node.js";
import { memoryStorage } from "../../src/adapters/storage/memory.js";
import { hostLayer } from "../../src/layers/host.js";
import { Cron } from "../../src/services/cron/cron.js";
import { GatewayEvents } from "../../src/services/gateway/gateway-events.js";
import { Activity } from "../../src/services/host/activity.js";
import { Lifecycle } from "../../src/services/host/lifecycle.js";
import { Reloads } from "../../src/services/host/reloads.js";
import { Timekeeper } from "../../src/services/ports/timekeeper.js";
import { configFile } from "../lifecycle/support.js";
import { hostOptions } from "../support/host.js";
import { scriptedModel } from "../support/model.js";
import { lines } from "../turns/support.js";

export const START = Date.parse("2030-01-01T00:00:00Z");
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

const real = Effect.runSync(Effect.provide(Timekeeper, timekeeperLayer));
export const match = await Effect.runPromise(real.matcher);

export const every = (everyMs: number) => ({ kind: "every", everyMs });
export const after = (ms: number) => ({ kind: "at", at: new Date(START + ms).toISOString() });
export const turnJob = (schedule: unknown, more = {}) => ({
  name: "report",
  schedule,
  payload: { kind: "agentTurn", message: "Write the report." },
  ...more,
});
export const eventJob = (schedule: unknown, more = {}) =>
  turnJob(schedule, { payload: { kind: "systemEvent", text: "Water the plants." }, ...more });

/** One test clock, one store and one model, for any number of real hosts. */
export const world = async (script: any = () => "Done.") => {
  const model = await scriptedModel(script);
  const outer = Effect.runSync(Scope.make());
  const runtime = await Effect.runPromise(Scope.extend(Layer.toRuntime(TestContext.TestContext), outer));
  const run = (effect: Effect.Effect<any, any, any>): Promise<any> =>
    Effect.runPromise(Effect.provide(effect, runtime) as any);
  await run(TestClock.setTime(START));
  const storage = memoryStorage();
  const open = new Set<Activity["Type"]>();
  const lulls = new EventEmitter();
  const timekeeper = Layer.succeed(Timekeeper, {
    ...real,
    matcher: Effect.succeed(match),
    lull: Effect.async((resume) => {
      const end = () => resume(Effect.void);
      lulls.once("end", end);
      return Effect.sync(() => lulls.off("end", end));
    }),
  });

  /** Moves the clock, and does not wait for what that starts. */
  const adjust = (ms: number) => run(TestClock.adjust(ms));
  const settle = async () => {
    const isBusy = () => [...open].some((activity) => Object.values(activity.census()).some(Boolean));
    do await run(Effect.zipRight(Effect.all([...open].map(({ idle }) => idle)), TestClock.adjust(0)));
    while (isBusy());
  };

  const host = async ({ defaults = {}, config = {}, layer = hostLayer(), ...given }: any = {}) => {
    const whole = (more: any) => ({
      ...model.config,
      gateway: { drainTimeoutMs: 0 },
      ...more,
      agents: { defaults: { ...model.config.agents.defaults, ...defaults }, ...more.agents },
    });
    const file = configFile(whole(config));
    const { logs, options } = hostOptions({ ...given, config: file.path });
    const scope = Effect.runSync(Scope.make());
    const ports = Layer.merge(nodePorts(options), Layer.merge(storage, timekeeper));
    const services = await run(Layer.buildWithScope(Layer.provideMerge(layer, ports), scope));
    const get = (tag: any): any => Context.get(services, tag);
    const events: any[] = [];
    get(GatewayEvents).subscribe({ connId: "c", scopes: ["operator.read"], caps: [], send: (one) => events.push(one) });
    open.add(get(Activity));
    const close = () => {
      open.delete(get(Activity));
      return run(Effect.zipRight(get(Lifecycle).beginStop(), Scope.close(scope, Exit.void)));
    };
    onTestFinished(close);
    /** A service's members, as functions that give promises. A failure rejects with the error itself. */
    const use = (tag: any): any =>
      new Proxy(get(tag), {
        get:
          (service, name) =>
          async (...args) => {
            const member = service[name];
            const result = await run(Effect.either(Effect.isEffect(member) ? member : member(...args)));
            return result._tag === "Left" ? Promise.reject(result.left) : result.right;
          },
      });
    return {
      cron: use(Cron),
      get,
      use,
      logs,
      close,
      heard: (name: string) => events.filter(({ event }) => event === name).map(({ payload }) => payload),
      serve: () => run(Scope.extend(get(Lifecycle).serve({ port: 4321, reachable: false }), scope)),
      reload: (next: unknown, ...ids: string[]) => {
        file.write(whole(next));
        return use(Reloads).apply(ids);
      },
    };
  };

  return {
    model,
    host,
    adjust,
    settle,
    /** Moves the clock by each step in turn, and waits for all that each starts. */
    pass: async (...steps: number[]) => {
      for (const ms of steps) await adjust(ms).then(settle);
    },
    /** Ends every host's wait between two looks at the store. */
    look: async () => {
      await adjust(0);
      lulls.emit("end");
      await adjust(0).then(settle);
    },
    lastPrompt: () => lines(model.requests.at(-1).messages).at(-1),
  };
};
