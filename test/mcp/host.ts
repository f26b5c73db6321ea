import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import * as TestClock from "effect/TestClock";
import * as TestContext from "effect/TestContext";
import { onTestFinished } from "vitest";
import { nodePorts } from "../../src/adapters/presets/node.js";
import { settle } from "../../src/adapters/presets/settle.js";
import { hostLayer } from "../../src/layers/host.js";
import { Reloads } from "../../src/services/host/reloads.js";
import { PluginStatus } from "../../src/services/plugins/plugin-status.js";
import { Tools } from "../../src/services/plugins/tools.js";
import { McpClients } from "../../src/services/ports/mcp-clients.js";
import { configFile } from "../lifecycle/support.js";
import { hostOptions, inline } from "../support/host.js";

export const SECOND = 1_000;
export const MINUTE = 60 * SECOND;

export const as = (requesterSenderId: string, more = {}) => ({ requesterSenderId, ...more });

export const said = (result: any): string => result.content.map(({ text }) => text).join("");

export const resolver = (resolve: (requester: any) => unknown, serverName = "mail", id = "vault", manifest = {}) =>
  inline(id, (api) => api.registerMcpServerConnectionResolver({ serverName, resolve }), manifest);

export const bearer = (url: string, token: string) => ({ url, headers: { Authorization: `Bearer ${token}` } });

/** A test clock, for any number of real hosts. `clients` stands in for the remote servers. */
export const onClock = async (clients?: McpClients["Type"]) => {
  const outer = Effect.runSync(Scope.make());
  const runtime = await Effect.runPromise(Scope.extend(Layer.toRuntime(TestContext.TestContext), outer));
  const run = (effect: Effect.Effect<any, any, any>, signal?: AbortSignal): Promise<any> =>
    settle(Effect.provide(effect, runtime) as any, signal);
  const clock = await run(Effect.clock);
  const adjust = (ms: number) => run(TestClock.adjust(ms));

  const start = async ({ config = {}, ...given }: any = {}) => {
    const file = configFile(config);
    const { logs, options } = hostOptions({ storage: "memory", logLevel: "debug", ...given, config: file.path });
    const ports = clients ? Layer.merge(nodePorts(options), Layer.succeed(McpClients, clients)) : nodePorts(options);
    const scope = Effect.runSync(Scope.make());
    const services = await run(Layer.buildWithScope(Layer.provide(hostLayer(), ports), scope));
    const tools = Context.get(services, Tools);
    const close = () => run(Scope.close(scope, Exit.void));
    onTestFinished(close);
    const reload = (...ids: string[]) => run(Context.get(services, Reloads).apply(ids));
    return {
      logs,
      close,
      reload,
      adjust,
      names: async (caller = {}): Promise<string[]> => (await run(tools.list(caller))).map(({ name }) => name),
      invoke: (name: string, args = {}, call: any = {}) => run(tools.invoke(name, args, call), call.signal),
      codes: async () => (await run(Context.get(services, PluginStatus).diagnostics)).map(({ code }) => code),
      configure: (next: unknown) => {
        file.write(next);
        return reload();
      },
    };
  };
  return { start, adjust, now: (): number => clock.unsafeCurrentTimeMillis() };
};

export const clockHost = async (options: any) => (await onClock()).start(options);
