import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Duration from "effect/Duration";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import { onTestFinished } from "vitest";
import { timekeeperLayer } from "../../src/adapters/cron/timekeeper.js";
import { nodePorts } from "../../src/adapters/presets/node.js";
import { memoryStorage } from "../../src/adapters/storage/memory.js";
import { hostLayerIn } from "../../src/layers/host.js";
import { WORKERS } from "../../src/layers/workers/spaces.js";
import { Lifecycle } from "../../src/services/host/lifecycle.js";
import { Reloads } from "../../src/services/host/reloads.js";
import { Storage } from "../../src/services/ports/storage.js";
import { Timekeeper } from "../../src/services/ports/timekeeper.js";
import { Workers } from "../../src/services/workers/workers.js";
import { configFile } from "../lifecycle/support.js";
import { hostOptions, inline } from "../support/host.js";

export const SECOND = 1_000;
export const MINUTE = 60_000;
export const PRIVATE_KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nc2VjcmV0LWJ5dGVz\n-----END OPENSSH PRIVATE KEY-----";

export const SSH = {
  host: "127.0.0.1",
  port: 2222,
  user: "worker",
  hostKey: "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5",
  keyRef: { source: "env", provider: "default", id: "WORKER_IDENTITY" },
};

export const profiles = (settings: unknown = { size: "small" }) => ({
  cloudWorkers: { profiles: { dev: { provider: "cloud", settings }, other: { provider: "cloud" } } },
});

/** A provider that keeps the laws. `next(method, …)` puts one-off behaviours, which get the lawful one, in its place. */
export const cloud = (members: any = {}) => {
  const machines = new Set<string>();
  const calls: any[][] = [];
  const queues: Record<string, any[]> = {};
  const lawful = {
    provision: (_profile, operationId) => {
      machines.add(`lease-${operationId}`);
      return { leaseId: `lease-${operationId}`, ssh: SSH };
    },
    resolveAllocation: (_profile, operationId) => ({ leaseId: `lease-${operationId}`, sharedHost: false }),
    inspect: ({ leaseId }) => ({ status: machines.has(leaseId) ? "active" : "unknown" }),
    destroy: ({ leaseId }) => void machines.delete(leaseId),
    renew: () => {},
  };
  const method = ([name, act]: [string, any]) => [
    name,
    async (...args) => {
      calls.push([name, ...args]);
      return (queues[name]?.shift() ?? ((go) => go()))(() => act(...args), ...args);
    },
  ];
  const provider = { id: "cloud", ...Object.fromEntries(Object.entries(lawful).map(method)), ...members };
  return {
    machines,
    provider,
    names: () => calls.map(([name]) => name),
    argsOf: (wanted: string) => calls.filter(([name]) => name === wanted).map(([, ...args]) => args),
    next: (name: string, ...behaviours: any[]) => {
      queues[name] = [...(queues[name] ?? []), ...behaviours];
    },
  };
};

export const throws =
  (message = "The API is down.", members = {}) =>
  () =>
    Promise.reject(Object.assign(new Error(message), members));
export const hangs = () => new Promise(() => {});
export const losesReply = (go) => throws("The connection was reset.")(void go());

export const pluginOf = (provider: any, manifest = {}) =>
  inline("cloud", (api) => api.registerWorkerProvider(provider), {
    contracts: { workerProviders: ["cloud"] },
    ...manifest,
  });

const real = Effect.runSync(Effect.provide(Timekeeper, timekeeperLayer));
const timekeeper = Layer.succeed(Timekeeper, { ...real, lull: Effect.sleep(2 * SECOND) });

/** Effect's own test clock waits in real time at each step, and these histories take thousands. */
const testClock = () => {
  const alarms = new Set<{ at: number; ring: () => void }>();
  let now = 0;
  const clock: Clock.Clock = {
    [Clock.ClockTypeId]: Clock.ClockTypeId,
    unsafeCurrentTimeMillis: () => now,
    unsafeCurrentTimeNanos: () => BigInt(now) * 1_000_000n,
    currentTimeMillis: Effect.sync(() => now),
    currentTimeNanos: Effect.sync(() => clock.unsafeCurrentTimeNanos()),
    sleep: (duration) =>
      Effect.async((resume) => {
        const alarm = { at: now + Duration.toMillis(duration), ring: () => resume(Effect.void) };
        if (alarm.at <= now) return alarm.ring();
        alarms.add(alarm);
        return Effect.sync(() => alarms.delete(alarm));
      }),
  };
  /** Moves to the next alarm, or to `until` if that is sooner. */
  const tick = (until: number) => {
    now = Math.min(until, ...[...alarms].map(({ at }) => at));
    for (const alarm of [...alarms]) if (alarm.at <= now && alarms.delete(alarm)) alarm.ring();
  };
  return { clock, tick, now: () => now };
};

/** One test clock and one store, for any number of real hosts. */
export const world = async () => {
  const outer = Effect.runSync(Scope.make());
  const { clock, tick, now } = testClock();
  const run = async (effect: Effect.Effect<any, any, any>): Promise<any> => {
    const result: any = await Effect.runPromise(Effect.withClock(Effect.either(effect), clock) as any);
    return result._tag === "Left" ? Promise.reject(result.left) : result.right;
  };
  const storage = memoryStorage();
  const store = Context.get(await run(Layer.buildWithScope(storage, outer)), Storage as any) as Storage["Type"];
  const closers = new Set<() => Promise<void>>();
  const end = async () => {
    for (const close of closers) await close();
    await Effect.runPromise(Scope.close(outer, Exit.void));
  };
  onTestFinished(end);

  /** Nothing here waits for I/O, so a few turns of the event loop see all work to its end, or to a wait. */
  const settle = async () => {
    for (let turn = 0; turn < 3; turn++) await new Promise((resolve) => setImmediate(resolve));
  };
  /** Stops at each alarm on the way, so that what it sets off happens at its own time. */
  const pass = async (ms: number) => {
    const until = now() + ms;
    for (await settle(); now() < until; await settle()) tick(until);
  };

  /** With `stays: false` it is as a command's host, which reconciles nothing. */
  const host = async (plugins: any[], { config = profiles() as any, stays = true, ...given }: any = {}) => {
    const whole = (more: any) => ({ gateway: { drainTimeoutMs: 0 }, ...more });
    const file = configFile(whole(config));
    const { logs, options } = hostOptions({ ...given, plugins, config: file.path });
    const scope = Effect.runSync(Scope.make());
    const ports = Layer.mergeAll(nodePorts(options), storage, timekeeper);
    const services = await run(Layer.buildWithScope(Layer.provideMerge(hostLayerIn("full"), ports), scope));
    const workers: Workers["Type"] = Context.get(services, Workers);
    const close = () => {
      closers.delete(close);
      return run(Effect.zipRight(Context.get(services, Lifecycle).beginStop(), Scope.close(scope, Exit.void)));
    };
    closers.add(close);
    // The service loads its code on first use, which the test clock would not wait for.
    await run(workers.list);
    if (stays) await run(workers.start).then(settle);
    return {
      logs,
      close,
      serve: () => run(Scope.extend(Context.get(services, Lifecycle).serve({ port: 1, reachable: false }), scope)),
      create: (key = "k", profile = "dev") => run(workers.create(profile, key)),
      destroy: (id: string) => run(workers.destroy(id)),
      get: (id: string) => run(workers.get(id)),
      list: () => run(workers.list),
      access: (id: string) => run(workers.access(id)),
      reload: (next: unknown, ...ids: string[]) => {
        file.write(whole(next));
        return run(Context.get(services, Reloads).apply(ids));
      },
    };
  };

  const records = (): any[] => Effect.runSync(store.list(WORKERS)).map(({ value }) => value);
  return { host, pass, settle, records, now, end };
};
