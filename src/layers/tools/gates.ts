import * as Effect from "effect/Effect";
import type { BeforeToolCallResult, ToolHookContext } from "../../domain/contract/hooks.js";
import { copyData, isText } from "../../domain/data.js";
import type { HookError, HostUnavailable, RequiredPluginError, ToolBlocked } from "../../domain/errors.js";
import type { Decision } from "../../domain/hooks/rule.js";
import type { CallOptions } from "../../domain/tools/call.js";
import type { Activity } from "../../services/host/activity.js";
import { Reporter } from "../../services/host/reporter.js";
import type { Approvals } from "../../services/plugins/approvals.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { makeToolApproval } from "../approvals/tool-approval.js";
import type { CallTrace } from "./call-trace.js";
import { blockedBy, blockedByFailure } from "./failures.js";

type Params = Record<string, unknown>;
type Gated = Effect.Effect<Params, ToolBlocked | HostUnavailable>;

export type GateNeeds = Activity | Approvals | HookDecisions | Reporter;

/**
 * Takes a call through the trusted policies, their approval, `before_tool_call` and its approval, and gives the params
 * that it runs with.
 */
export const makeGates: Effect.Effect<
  (params: Params, context: ToolHookContext, options: CallOptions, trace?: CallTrace) => Gated,
  never,
  GateNeeds
> = Effect.gen(function* () {
  const hooks = yield* HookDecisions;
  const { redact } = yield* Reporter;
  const approve = yield* makeToolApproval;

  return (params, context, options, trace) => {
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
          if (!result?.requireApproval) return next(result?.params);
          // The plugin still holds its object, and must not change what runs while the approver thinks.
          const asked = copyData(result.params);
          const approved = approve(result.requireApproval, context, options.approvals !== false);
          return Effect.flatMap(trace?.approval(result.requireApproval, approved) ?? approved, () => next(asked));
        },
      });

    return gate(hooks.policies(eventWith(params), context, trace?.policies), (allowed = params) =>
      gate(hooks.run("before_tool_call", eventWith(allowed), context, trace?.hooks), (changes) =>
        Effect.succeed(changes ? { ...allowed, ...changes } : allowed),
      ),
    );
  };
});
