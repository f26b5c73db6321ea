import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type {
  BeforeToolCallEvent,
  HookContext,
  HookEvent,
  HookResult,
  PluginHookName,
  ToolHookContext,
} from "../../domain/contract/hooks.js";
import type {
  AgentToolResult,
  ToolResultMiddlewareContext,
  ToolResultMiddlewareEvent,
  TrustedToolPolicyDecision,
} from "../../domain/contract/tools.js";
import type { HookError, HostUnavailable, RequiredPluginError } from "../../domain/errors.js";
import type { Decision, Witness } from "../../domain/hooks/rule.js";
import type { Explained } from "../../domain/trace/step.js";

interface HookRunOptions<Name extends PluginHookName> {
  /** Runs only this plugin's handlers. */
  readonly pluginId?: string;
  /** @internal */
  readonly witness?: Witness<HookEvent<Name>, HookResult<Name>>;
}

export interface HookDecisionsService {
  /** First loads the waiting plugins that may have handlers. */
  readonly run: <Name extends PluginHookName>(
    name: Name,
    event: HookEvent<Name>,
    context: HookContext<Name>,
    options?: HookRunOptions<Name>,
  ) => Effect.Effect<Decision<HookResult<Name>>, HookError | HostUnavailable | RequiredPluginError>;
  /** Does what `run` does, and also gives a step for each handler. A handler's failure is part of the answer. */
  readonly explain: <Name extends PluginHookName>(
    name: Name,
    event: HookEvent<Name>,
    context: HookContext<Name>,
  ) => Effect.Effect<Explained<HookResult<Name> | undefined, HookError>, HostUnavailable | RequiredPluginError>;
  /** Whether a plugin that has loaded handles it. @internal */
  readonly has: (name: PluginHookName) => boolean;
  /** Starts the handlers, and does not wait for them. @internal */
  readonly notify: <Name extends PluginHookName>(
    name: Name,
    event: HookEvent<Name>,
    context: HookContext<Name>,
  ) => void;
  /** Bundled plugins' trusted policies, then the others' in load order. @internal */
  readonly policies: (
    event: BeforeToolCallEvent,
    context: ToolHookContext,
    witness?: Witness<BeforeToolCallEvent, TrustedToolPolicyDecision>,
  ) => Effect.Effect<Decision<TrustedToolPolicyDecision>, HookError | HostUnavailable>;
  /** The result as the middleware for `context.runtime` leaves it. @internal */
  readonly middleware: (
    event: ToolResultMiddlewareEvent,
    context: ToolResultMiddlewareContext,
    witness?: Witness<ToolResultMiddlewareEvent, { readonly result: AgentToolResult }>,
  ) => Effect.Effect<AgentToolResult, HookError | HostUnavailable>;
}

/**
 * Runs plugins' handlers by the hook's row, and gives their merged answer. It does not act on that answer. A failure on
 * a hook that fails closed is a `HookError`. A `witness` sees each handler run, and changes nothing.
 */
export class HookDecisions extends Context.Tag("chela/HookDecisions")<HookDecisions, HookDecisionsService>() {}
