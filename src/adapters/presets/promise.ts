import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import type { HookContext, HookEvent, HookResult, PluginHookName } from "../../domain/contract/hooks.js";
import type { AgentToolResult } from "../../domain/contract/tools.js";
import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import { isHookName } from "../../domain/hooks/table.js";
import { registered } from "../../domain/registrations/registry.js";
import type { ArgsOf, Method } from "../../domain/registrations/row.js";
import type { PluginRecord, PluginReport } from "../../domain/reports/plugin-report.js";
import type { Caller, CallOptions, ToolInfo } from "../../domain/tools/call.js";
import { Activity } from "../../services/activity.js";
import { HookDecisions } from "../../services/hook-decisions.js";
import { Inspector } from "../../services/inspector.js";
import { Plugins } from "../../services/plugins.js";
import { Reporter } from "../../services/reporter.js";
import { Tools } from "../../services/tools.js";
import type { Gateway, GatewayOptions } from "../http/gateway.js";
import { type HostOptions, nodeHost } from "./node.js";
import { settle } from "./settle.js";

export type { AgentToolResult, Caller, CallOptions, Diagnostic, Gateway, GatewayOptions, HostOptions, ToolInfo };

/** A running host. Its methods reject with errors that have a stable `code`, a `message` and a `fix`. */
export interface Host extends AsyncDisposable {
  readonly tools: {
    list(caller?: Caller): Promise<ReadonlyArray<ToolInfo>>;
    /** Gives the tool's result, and rejects when the call is refused or fails. Aborting rejects with the signal's reason. */
    invoke(
      name: string,
      args?: unknown,
      options?: CallOptions & { readonly signal?: AbortSignal },
    ): Promise<AgentToolResult>;
  };
  readonly hooks: {
    /** Runs a hook's handlers, for an occasion of the application's own, and gives their merged answer. */
    run<Name extends PluginHookName>(
      name: Name,
      event: HookEvent<Name>,
      context: HookContext<Name>,
    ): Promise<HookResult<Name> | undefined>;
  };
  readonly plugins: {
    list(): Promise<ReadonlyArray<PluginRecord>>;
    inspect(id: string): Promise<PluginReport | undefined>;
    /** What the loaded plugins passed to one `api` method, inactive registrations included. */
    registrations<M extends Method>(method: M): ReadonlyArray<{ readonly pluginId: string; readonly args: ArgsOf<M> }>;
  };
  /** All that was refused, is inactive or is amiss, each with its fix. */
  diagnostics(): Promise<ReadonlyArray<Diagnostic>>;
  /** Serves the host over HTTP until it closes. Nothing listens unless this is called. */
  listen(options?: GatewayOptions): Promise<Gateway>;
  /** Waits a short while for calls under way, then aborts them. It may be called more than once. */
  close(): Promise<void>;
}

/** Loads the plugins, and resolves once they can be called. */
export const createHost = async (options: HostOptions = {}): Promise<Host> => {
  const scope = Effect.runSync(Scope.make());
  const closeScope = Scope.close(scope, Exit.void);
  const services = await settle(Effect.onError(Layer.buildWithScope(nodeHost(options), scope), () => closeScope));
  const activity = Context.get(services, Activity);
  const hooks = Context.get(services, HookDecisions);
  const plugins = Context.get(services, Plugins);
  const tools = Context.get(services, Tools);

  const describe = () =>
    settle(Context.get(services, Inspector).describe(plugins.current(), Context.get(services, Reporter).diagnostics()));
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= settle(closeScope);
    return closing;
  };

  return {
    tools: {
      list: (caller) => settle(tools.list(caller)),
      invoke: (name, args, call) => settle(tools.invoke(name, args, call), call?.signal),
    },
    hooks: {
      run: async (name, event, context) => {
        if (!isHookName(name))
          throw Object.assign(new TypeError(`No hook is named "${name}".`), { code: "hook_unknown" });
        const decide = Effect.zipRight(plugins.ensure({ for: "hooks" }), hooks.run(name, event, context ?? {}));
        return (await settle(activity.admit(decide))).result;
      },
    },
    plugins: {
      list: async () => (await describe()).plugins.map(({ plugin }) => plugin),
      inspect: async (id) => (await describe()).plugins.find(({ plugin }) => plugin.id === id),
      registrations: (method) =>
        registered(plugins.current().registry, method).map(({ owner, args }) => ({ pluginId: owner.id, args })),
    },
    diagnostics: async () => (await describe()).diagnostics,
    listen: async (gateway) => {
      const { serveGateway } = await import("../http/gateway.js");
      return settle(activity.admit(serveGateway(gateway).pipe(Scope.extend(scope), Effect.provide(services))));
    },
    close,
    [Symbol.asyncDispose]: close,
  };
};
