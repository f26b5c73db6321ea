import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import type * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import type { HookContext, HookEvent, HookResult, PluginHookName } from "../../domain/contract/hooks.js";
import type { AgentToolResult } from "../../domain/contract/tools.js";
import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import type { HookError } from "../../domain/errors.js";
import type { PluginRecord, PluginReport } from "../../domain/reports/plugin-report.js";
import type { Caller, CallOptions, ToolInfo } from "../../domain/tools/call.js";
import type { Explained } from "../../domain/trace/step.js";
import { buildAlone } from "../../layers/stack.js";
import type { RunOptions } from "../../layers/turns/own-loop.js";
import type { HostServices, Ports } from "../../services/all.js";
import { Activity } from "../../services/host/activity.js";
import { Lifecycle } from "../../services/host/lifecycle.js";
import { type ReloadResult, Reloads } from "../../services/host/reloads.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { PluginStatus } from "../../services/plugins/plugin-status.js";
import { Tools } from "../../services/plugins/tools.js";
import { check } from "./argument-checks.js";
import { type HostChat, promiseChat } from "./promise-chat.js";
import { openPromiseRun, type Run } from "./promise-run.js";
import { settle as onSystemClock, type Settle } from "./settle.js";

/** What a running host has on any platform. Its methods reject with errors that have a stable `code`, a `message` and a `fix`. */
export interface CoreHost extends AsyncDisposable {
  readonly tools: {
    list(caller?: Caller): Promise<ReadonlyArray<ToolInfo>>;
    /** Gives the tool's result, and rejects when the call is refused or fails. Aborting rejects with the signal's reason. */
    invoke(
      name: string,
      args?: unknown,
      options?: CallOptions & { readonly signal?: AbortSignal },
    ): Promise<AgentToolResult>;
    /** Makes the same call, and gives each policy and hook that it met. A refusal or a failure is part of the answer. */
    explain(
      name: string,
      args?: unknown,
      options?: CallOptions & { readonly signal?: AbortSignal },
    ): Promise<Explained>;
  };
  readonly chat: HostChat;
  readonly runs: {
    /**
     * For an application with an agent loop of its own: one turn's tools, prompts and hooks. It waits for the session, and
     * rejects with `turn_blocked` if a plugin refuses the message.
     */
    open(options: RunOptions & { readonly signal?: AbortSignal }): Promise<Run>;
  };
  readonly hooks: {
    /** Runs a hook's handlers, for an occasion of the application's own, and gives their merged answer. */
    run<Name extends PluginHookName>(
      name: Name,
      event: HookEvent<Name>,
      context: HookContext<Name>,
    ): Promise<HookResult<Name> | undefined>;
    /** The same, with what each handler answered. A handler's failure is part of the answer. */
    explain<Name extends PluginHookName>(
      name: Name,
      event: HookEvent<Name>,
      context: HookContext<Name>,
    ): Promise<Explained<HookResult<Name> | undefined, HookError>>;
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
  /** All that was refused, is inactive or is amiss, each with its fix. */
  diagnostics(): Promise<ReadonlyArray<Diagnostic>>;
  /** Drains the calls under way, aborts what is left, and stops the services. It may be called more than once. */
  close(): Promise<void>;
}

/** A host that has been built, as its promise facades see it. */
export interface OpenHost {
  readonly services: Context.Context<HostServices | Ports>;
  readonly scope: Scope.Scope;
  readonly settle: Settle;
  readonly close: () => Promise<void>;
}

export const openHost = async (
  layer: Layer.Layer<HostServices | Ports, unknown>,
  settle: Settle = onSystemClock,
): Promise<OpenHost> => {
  const scope = Effect.runSync(Scope.make());
  const closeScope = Scope.close(scope, Exit.void);
  const services = await settle(Effect.onError(Scope.extend(buildAlone(layer), scope), () => closeScope));
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= settle(Effect.zipRight(Context.get(services, Lifecycle).beginStop(), closeScope));
    return closing;
  };
  return { services, scope, settle, close };
};

export const coreHost = ({ services, settle, close }: OpenHost): CoreHost => {
  const activity = Context.get(services, Activity);
  const hooks = Context.get(services, HookDecisions);
  const status = Context.get(services, PluginStatus);
  const tools = Context.get(services, Tools);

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
      explain: async (name, args, call = {}) => {
        check.invoke(name, call);
        return settle(tools.explain(name, args, call), call.signal);
      },
    },
    chat: promiseChat(services, settle),
    runs: {
      open: async (run) => {
        check.openRun(run);
        return openPromiseRun(services, settle, run);
      },
    },
    hooks: {
      run: async (name, event, context) => {
        check.runHook(name, event, context);
        return (await settle(activity.admit(hooks.run(name, event, context ?? {})))).result;
      },
      explain: async (name, event, context) => {
        check.runHook(name, event, context);
        return settle(activity.admit(hooks.explain(name, event, context ?? {})));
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
    diagnostics: () => settle(status.diagnostics),
    close,
    [Symbol.asyncDispose]: close,
  };
};
