import * as Effect from "effect/Effect";
import type { ApprovalRequest, BeforeToolCallResult, ToolHookContext } from "../../domain/contract/hooks.js";
import { isText } from "../../domain/data.js";
import { type HookError, type HostUnavailable, type RequiredPluginError, ToolBlocked } from "../../domain/errors.js";
import type { Decision } from "../../domain/hooks/rule.js";
import type { CallOptions } from "../../domain/tools/call.js";
import { HookDecisions } from "../../services/hook-decisions.js";
import { Reporter } from "../../services/reporter.js";
import { blockedBy, blockedByFailure } from "./failures.js";

type Params = Record<string, unknown>;
type Gated = Effect.Effect<Params, ToolBlocked | HostUnavailable>;

const unapproved = (toolName: string, request: ApprovalRequest, redact: (text: string) => string): ToolBlocked => {
  const { pluginId = "", description, title } = request;
  // The call is blocked whatever the plugin makes of the news.
  new Promise((resolve) => resolve(request.onResolution?.("cancelled"))).catch(() => {});
  return new ToolBlocked({
    code: "tool_approval_required",
    message: redact([description, title].find(isText) ?? "The call needs approval."),
    fix: `The plugin "${pluginId}" asks for approval, and nobody can give it. Change that plugin's rule.`,
    toolName,
    pluginId,
    requiresApproval: true,
  });
};

/** Takes a call through the trusted policies and then `before_tool_call`, and gives the params that it runs with. */
const passGates = (
  hooks: HookDecisions["Type"],
  redact: (text: string) => string,
  params: Params,
  context: ToolHookContext,
): Gated => {
  const { toolName, toolCallId, runId } = context;
  const eventWith = (given: Params) => ({ toolName, toolCallId, ...(runId && { runId }), params: given });

  const gate = (
    decide: Effect.Effect<Decision<BeforeToolCallResult>, HookError | HostUnavailable | RequiredPluginError>,
    next: (answered: Params | undefined) => Gated,
  ): Gated =>
    Effect.matchEffect(decide, {
      onFailure: (error): Gated => (error._tag === "HostUnavailable" ? error : blockedByFailure(toolName, error)),
      onSuccess: ({ result, endedBy = "" }): Gated => {
        if (result?.block) {
          const reason = isText(result.blockReason)
            ? redact(result.blockReason)
            : `The plugin "${endedBy}" blocked the call.`;
          return blockedBy(endedBy, toolName, reason);
        }
        return result?.requireApproval ? unapproved(toolName, result.requireApproval, redact) : next(result?.params);
      },
    });

  return gate(hooks.policies(eventWith(params), context), (allowed = params) =>
    gate(hooks.run("before_tool_call", eventWith(allowed), context), (changes) =>
      Effect.succeed(changes ? { ...allowed, ...changes } : allowed),
    ),
  );
};

export type GateNeeds = HookDecisions | Reporter;

export const makeGates: Effect.Effect<
  (params: Params, context: ToolHookContext, options: CallOptions) => Gated,
  never,
  GateNeeds
> = Effect.zipWith(
  HookDecisions,
  Reporter,
  (hooks, { redact }) =>
    (params, context) =>
      passGates(hooks, redact, params, context),
);
