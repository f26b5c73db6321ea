import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Runtime from "effect/Runtime";
import * as Scope from "effect/Scope";
import { nodeHost } from "../../src/adapters/presets/node.js";
import { Activity } from "../../src/services/host/activity.js";
import { Reporter } from "../../src/services/host/reporter.js";
import { HookDecisions } from "../../src/services/plugins/hook-decisions.js";
import { Plugins } from "../../src/services/plugins/plugins.js";
import { RegistrationModes } from "../../src/services/plugins/registration-modes.js";
import { Tools } from "../../src/services/plugins/tools.js";
import { hostOptions, inline } from "../support/host.js";
import { fc } from "../support/property.js";

/** The real host on the test's clock. `entries` is the config's `plugins.entries`. */
export const openHost = (plugins: any[], entries = {}, more = {}) =>
  Effect.gen(function* () {
    const { logs, options } = hostOptions({ plugins, config: { plugins: { entries } }, ...more });
    const scope = yield* Effect.acquireRelease(Scope.make(), (own) => Scope.close(own, Exit.void));
    const services = yield* Layer.buildWithScope(nodeHost(options), scope);
    return {
      activity: Context.get(services, Activity),
      hooks: Context.get(services, HookDecisions) as any,
      modes: Context.get(services, RegistrationModes),
      tools: Context.get(services, Tools),
      live: Context.get(services, Plugins).current,
      diagnostics: Context.get(services, Reporter).diagnostics,
      /** What was logged about handlers that failed. */
      incidents: () =>
        logs.map(({ diagnostic }) => diagnostic).filter((it) => ["hook_failed", "hook_timeout"].includes(it?.code)),
      close: Scope.close(scope, Exit.void),
      logs,
      services,
    };
  });

export const EVENT = Object.freeze({
  toolName: "read",
  params: { path: "a" },
  message: { role: "user" },
  payload: { text: "original" },
  content: "original",
});

export const SEATS = ["p0", "p1", "p2", "p3"];

/** A host with four plugins on one hook. `run` hands each its handler for that one run. */
export const scripted = (hook: string, options?: object, entries = {}) =>
  Effect.gen(function* () {
    let script: any[] = [];
    const register = (seat: number) => (api) => api.on(hook, (event, ctx) => script[seat]?.(event, ctx), options);
    const host = yield* openHost(
      SEATS.map((id, seat) => inline(id, register(seat), {}, true)),
      entries,
    );
    const run = (handlers: any[], event: object = EVENT, context = {}): Effect.Effect<any, any> =>
      Effect.suspend(() => {
        script = handlers;
        return host.hooks.run(hook, event, context);
      });
    return { ...host, run };
  });

/** A seeded property whose body is an Effect generator. */
export const forAll = (arbitrary: fc.Arbitrary<any>, body: (value: any) => Generator<any>, numRuns = 100) =>
  Effect.flatMap(Effect.runtime(), (runtime) =>
    Effect.promise(() =>
      fc.assert(
        fc.asyncProperty(arbitrary, async (value) => {
          await Runtime.runPromise(runtime)(Effect.scoped(Effect.gen(() => body(value))) as Effect.Effect<void>);
        }),
        { numRuns },
      ),
    ),
  );

export const deferred = () => {
  const settle: any = {};
  const promise = new Promise<any>((resolve, reject) => Object.assign(settle, { resolve, reject }));
  return { promise, ...settle };
};

/** A handler that waits for the test to settle it. `called` gives its context. */
export const held = () => {
  const answer = deferred();
  const call = deferred();
  return {
    handler: (_event, ctx) => {
      call.resolve(ctx);
      return answer.promise;
    },
    called: Effect.promise(() => call.promise),
    resolve: answer.resolve,
    reject: answer.reject,
  };
};

export const never = () => new Promise(() => {});

export const throws = () => {
  throw new Error("boom");
};

/** Lets one turn of the event loop pass, which is when Node reports unhandled rejections. */
export const nextTurn = Effect.promise(() => new Promise((resolve) => setImmediate(resolve)));
