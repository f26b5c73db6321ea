import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import type { HookContext, HookEvent, HookResult, PluginHookName } from "../../domain/contract/hooks.js";
import type { AgentToolResult } from "../../domain/contract/tools.js";
import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import type { McpServerStatus } from "../../domain/mcp/status.js";
import type { View, ViewRef } from "../../domain/mcp/views.js";
import type { PluginRecord, PluginReport } from "../../domain/reports/plugin-report.js";
import type { Caller, CallOptions, ToolInfo } from "../../domain/tools/call.js";
import type { RunOptions } from "../../layers/turns/own-loop.js";
import { Activity } from "../../services/host/activity.js";
import { Lifecycle } from "../../services/host/lifecycle.js";
import { type ReloadResult, Reloads } from "../../services/host/reloads.js";
import { McpServers } from "../../services/mcp/mcp-servers.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { PluginStatus } from "../../services/plugins/plugin-status.js";
import { Tools } from "../../services/plugins/tools.js";
import type { Gateway, GatewayOptions } from "../http/gateway.js";
import { check } from "./argument-checks.js";
import { type HostOptions, nodeHost } from "./node.js";
import { type HostChat, promiseChat, type SendOptions } from "./promise-chat.js";
import { openPromiseRun, type Run } from "./promise-run.js";
import { type HostWorkers, promiseWorkers } from "./promise-workers.js";
import { settle } from "./settle.js";

export * from "./shared-exports.js";
export type { Run, SendOptions };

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
  readonly chat: HostChat;
  readonly runs: {
    /**
     * For an application with an agent loop of its own: one turn's tools, prompts and hooks. It waits for the session, and
     * rejects with `turn_blocked` if a plugin refuses the message.
     */
    open(options: RunOptions & { readonly signal?: AbortSignal }): Promise<Run>;
  };
  readonly mcp: {
    /** Every declared MCP server, with its state. It connects the static ones. */
    list(): Promise<ReadonlyArray<McpServerStatus>>;
    /** The HTML of the MCP App view that a result names in `details.mcpAppPreview.mcpApp`. */
    readView(view: ViewRef): Promise<View>;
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
    /**
     * Reads the config and the plugins on disk again, and acts on what changed. The plugins that are named are loaded
     * afresh in any case. It rejects if one of them cannot be, and that plugin then serves as it did.
     */
    reload(...ids: ReadonlyArray<string>): Promise<ReloadResult>;
    /** What the loaded plugins passed to one `api` method, inactive registrations included. */
    readonly registrations: PluginStatus["Type"]["registrations"];
  };
  readonly workers: HostWorkers;
  /** All that was refused, is inactive or is amiss, each with its fix. */
  diagnostics(): Promise<ReadonlyArray<Diagnostic>>;
  /** Serves the host over HTTP and WebSocket until it closes, and watches its config. Nothing listens unless this is called. */
  listen(options?: GatewayOptions): Promise<Gateway>;
  /** Drains the calls under way, aborts what is left, and stops the services. It may be called more than once. */
  close(): Promise<void>;
}

/** Loads the plugins, and resolves once their services have started. */
export const createHost = async (options: HostOptions = {}): Promise<Host> => {
  check.createHost(options);
  const scope = Effect.runSync(Scope.make());
  const closeScope = Scope.close(scope, Exit.void);
  const services = await settle(Effect.onError(Layer.buildWithScope(nodeHost(options), scope), () => closeScope));
  const activity = Context.get(services, Activity);
  const hooks = Context.get(services, HookDecisions);
  const mcp = Context.get(services, McpServers);
  const status = Context.get(services, PluginStatus);
  const tools = Context.get(services, Tools);

  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= settle(Effect.zipRight(Context.get(services, Lifecycle).beginStop(), closeScope));
    return closing;
  };

  return {
    tools: {
      list: async (caller = {}) => {
        check.list(caller);
        return settle(tools.list(caller));
      },
      invoke: async (name, args, call = {}) => {
        check.invoke(name, call);
        return settle(tools.invoke(name, args, call), call.signal);
      },
    },
    chat: promiseChat(services),
    runs: {
      open: async (run) => {
        check.openRun(run);
        return openPromiseRun(services, run);
      },
    },
    mcp: {
      list: () => settle(mcp.list),
      readView: async (view) => {
        check.readView(view);
        return settle(mcp.readView(view));
      },
    },
    hooks: {
      run: async (name, event, context) => {
        check.runHook(name, event, context);
        return (await settle(activity.admit(hooks.run(name, event, context ?? {})))).result;
      },
    },
    plugins: {
      list: () => settle(status.list),
      inspect: (id) => settle(status.inspect(id)),
      reload: async (...ids) => {
        check.reload(ids);
        return settle(Context.get(services, Reloads).apply(ids));
      },
      registrations: status.registrations,
    },
    workers: promiseWorkers(services),
    diagnostics: () => settle(status.diagnostics),
    listen: async (gateway = {}) => {
      check.listen(gateway);
      const { serveGateway } = await import("../http/gateway.js");
      const serving = serveGateway(gateway).pipe(Scope.extend(scope), Effect.provide(services));
      // On a fiber of its own, or every request that it serves would count as part of this admitted call.
      return settle(activity.admit(Effect.suspend(() => Effect.runFork(serving))));
    },
    close,
    [Symbol.asyncDispose]: close,
  };
};
