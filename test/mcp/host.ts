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
import { Tools } from "../../src/services/plugins/tools.js";
import { McpClients } from "../../src/services/ports/mcp-clients.js";
import { hostOptions, inline } from "../support/host.js";
import { hostWith } from "../support/kit.js";

export const SECOND = 1_000;
export const MINUTE = 60 * SECOND;

export const as = (requesterSenderId: string, more = {}) => ({ requesterSenderId, ...more });

export const said = (result: any): string => result.content.map(({ text }) => text).join("");

export const resolver = (resolve: (requester: any) => unknown, serverName = "mail", id = "vault", manifest = {}) =>
  inline(id, (api) => api.registerMcpServerConnectionResolver({ serverName, resolve }), manifest);

export const bearer = (url: string, token: string) => ({ url, headers: { Authorization: `Bearer ${token}` } });

/** A test clock, for any number of real hosts. `clients` stands in for the remote servers. */
export const onClock = async (clients: McpClients["Type"]) => {
  const outer = Effect.runSync(Scope.make());
  const runtime = await Effect.runPromise(Scope.extend(Layer.toRuntime(TestContext.TestContext), outer));
  const run = (effect: Effect.Effect<any, any, any>): Promise<any> => settle(Effect.provide(effect, runtime) as any);
  const clock = await run(Effect.clock);
  const adjust = (ms: number) => run(TestClock.adjust(ms));

  const start = async (given: any) => {
    const { options } = hostOptions({ storage: "memory", ...given });
    const ports = Layer.merge(nodePorts(options), Layer.succeed(McpClients, clients));
    const scope = Effect.runSync(Scope.make());
    const services = await run(Layer.buildWithScope(Layer.provide(hostLayer(), ports), scope));
    const tools = Context.get(services, Tools);
    const close = () => run(Scope.close(scope, Exit.void));
    onTestFinished(close);
    return {
      close,
      reload: (...ids: string[]) => run(Context.get(services, Reloads).apply(ids)),
      invoke: (name: string, args = {}, call = {}) => run(tools.invoke(name, args, call)),
    };
  };
  return { start, adjust, now: (): number => clock.unsafeCurrentTimeMillis() };
};

/** A test host, with short names for what these tests ask of it. */
export const clockHost = async (options: any) => {
  const host = await hostWith(options);
  return {
    ...host,
    adjust: host.clock.advance,
    invoke: host.tools.invoke,
    reload: host.plugins.reload,
    configure: (config: unknown) => host.configure({ config }),
    names: async (caller = {}): Promise<string[]> => (await host.tools.list(caller)).map(({ name }) => name),
    codes: async () => (await host.diagnostics()).map(({ code }) => code),
  };
};
