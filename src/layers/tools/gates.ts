import * as Effect from "effect/Effect";
import type { BeforeToolCallResult, ToolHookContext } from "../../domain/contract/hooks.js";
import { isText } from "../../domain/data.js";
import { type HookError, type HostClosed, ToolBlocked } from "../../domain/errors.js";
import type { Decision } from "../../domain/hooks/rule.js";
import type { HookDecisions } from "../../services/hook-decisions.js";

type Params = Record<string, unknown>;
type Redact = (text: string) => string;

export const blockedBy = (
  pluginId: string,
  toolName: string,
  message: string,
  fix = `See the rules of the plugin "${pluginId}".`,
): ToolBlocked => new ToolBlocked({ code: "tool_blocked", message, fix, toolName, pluginId, requiresApproval: false });

/** The cause is in the log. The caller gets a fixed message, since a handler's error may hold anything. */
export const blockedByFailure = (
  toolName: string,
  { pluginId, fix }: Pick<HookError, "pluginId" | "fix">,
): ToolBlocked =>
  blockedBy(pluginId, toolName, `The call was blocked, because a check by the plugin "${pluginId}" failed.`, fix);

const enforce = (
  toolName: string,
  redact: Redact,
  { result, endedBy = "" }: Decision<BeforeToolCallResult>,
): Effect.Effect<Params | undefined, ToolBlocked> => {
  if (result?.block) {
    const reason = isText(result.blockReason)
      ? redact(result.blockReason)
      : `The plugin "${endedBy}" blocked the call.`;
    return blockedBy(endedBy, toolName, reason);
  }
  const request = result?.requireApproval;
  if (!request) return Effect.succeed(result?.params);
  const pluginId = request.pluginId ?? "";
  return Effect.suspend(() => {
    // The call is blocked whatever the plugin makes of the news.
    new Promise((resolve) => resolve(request.onResolution?.("cancelled"))).catch(() => {});
    return new ToolBlocked({
      code: "tool_approval_required",
      message: redact([request.description, request.title].find(isText) ?? "The call needs approval."),
      fix: `The plugin "${pluginId}" asks for approval, and nobody can give it. Change that plugin's rule.`,
      toolName,
      pluginId,
      requiresApproval: true,
    });
  });
};

/** Takes a call through the trusted policies and then `before_tool_call`, and gives the params that it runs with. */
export const passGates = (
  hooks: HookDecisions["Type"],
  redact: Redact,
  params: Params,
  context: ToolHookContext,
): Effect.Effect<Params, ToolBlocked | HostClosed> => {
  const { toolName, toolCallId, runId } = context;
  const call = { toolName, toolCallId, ...(runId && { runId }) };
  return Effect.gen(function* () {
    const byPolicies = yield* hooks.policies({ ...call, params }, context);
    const allowed = (yield* enforce(toolName, redact, byPolicies)) ?? params;
    const byHooks = yield* hooks.run("before_tool_call", { ...call, params: allowed }, context);
    const changes = yield* enforce(toolName, redact, byHooks);
    return changes ? { ...allowed, ...changes } : allowed;
  }).pipe(Effect.catchTag("HookError", (error) => blockedByFailure(toolName, error)));
};
