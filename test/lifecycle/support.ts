import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import * as TestClock from "effect/TestClock";
import { gatewayHost } from "../../src/adapters/presets/cli.js";
import { POLL_MS } from "../../src/layers/lifecycle/config-watch.js";
import { GatewayEvents } from "../../src/services/gateway/gateway-events.js";
import { Suspension } from "../../src/services/gateway/suspension.js";
import { Activity } from "../../src/services/host/activity.js";
import { Lifecycle } from "../../src/services/host/lifecycle.js";
import { Reloads } from "../../src/services/host/reloads.js";
import { HookDecisions } from "../../src/services/plugins/hook-decisions.js";
import { InternalHooks } from "../../src/services/plugins/internal-hooks.js";
import { PluginStatus } from "../../src/services/plugins/plugin-status.js";
import { Tools } from "../../src/services/plugins/tools.js";
import { deferred } from "../hooks/support.js";
import { hostOptions } from "../support/host.js";
import { scratch } from "../support/scratch.js";

/** A config file that a test edits as a user would. */
export const configFile = (initial: unknown = {}) => {
  const path = join(scratch(), "chela.json5");
  const write = (value: unknown) => writeFileSync(path, typeof value === "string" ? value : JSON.stringify(value));
  write(initial);
  return { path, write };
};

/** What happened, in order. `until` waits for the next time, or the `count`th, that an entry is made. */
export const journal = () => {
  const entries: string[] = [];
  let changed = deferred();
  const note = (entry: string) => {
    entries.push(entry);
    changed.resolve();
    changed = deferred();
  };
  const until = (entry: string, count = 1) =>
    Effect.promise(async () => {
      while (entries.filter((other) => other === entry).length < count) await changed.promise;
    });
  return { entries, note, until, take: () => entries.splice(0) };
};

/** The host as `gateway run` builds it, on the test's clock, with no port. `serve` does all else that listening does. */
export const liveHost = (plugins: any[], config: unknown = {}) =>
  Effect.gen(function* () {
    const file = configFile(config);
    const said = journal();
    const logs: any[] = [];
    const log = (record) => {
      logs.push(record);
      said.note(record.diagnostic?.code ?? record.message);
    };
    const { options } = hostOptions({ plugins, config: file.path, log });
    const scope = yield* Effect.acquireRelease(Scope.make(), (own) => Scope.close(own, Exit.void));
    const services = yield* Layer.buildWithScope(gatewayHost(options), scope);
    const lifecycle = Context.get(services, Lifecycle);
    const tools = Context.get(services, Tools);
    const events: any[] = [];
    const subscriber = { connId: "c", scopes: ["operator.read"], caps: [], send: (event) => events.push(event) };
    Context.get(services, GatewayEvents).subscribe(subscriber);
    const diagnostics = Context.get(services, PluginStatus).diagnostics;
    return {
      activity: Context.get(services, Activity),
      hooks: Context.get(services, HookDecisions),
      internalHooks: Context.get(services, InternalHooks),
      suspension: Context.get(services, Suspension),
      reload: (...ids: string[]) => Context.get(services, Reloads).apply(ids),
      call: (name: string, args = {}) => Effect.map(tools.invoke(name, args), ({ details }) => details as any),
      serve: (address = {}) => Scope.extend(lifecycle.serve({ port: 4321, reachable: false, ...address }), scope),
      close: (stop?) => Effect.zipRight(lifecycle.beginStop(stop), Scope.close(scope, Exit.void)),
      codes: Effect.map(diagnostics, (all) => all.map(({ code }) => code)),
      configure: file.write,
      file: file.path,
      diagnostics,
      lifecycle,
      events,
      logs,
      said,
      options,
    };
  });

/** Long enough for the watcher to see a change, and to see that it has ended. */
export const twoLooks = Effect.repeatN(TestClock.adjust(POLL_MS), 1);

export const answering = (name: string, answer: (params: any, signal: AbortSignal) => unknown): any => ({
  name,
  parameters: { type: "object" },
  execute: async (_id, params, signal) => ({ content: [], details: await answer(params, signal) }),
});
