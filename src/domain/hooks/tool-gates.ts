import type { BeforeToolCallEvent } from "../contract/hooks.js";
import type {
  AgentToolResult,
  ToolResultMiddlewareContext,
  ToolResultMiddlewareEvent,
  TrustedToolPolicyContext,
  TrustedToolPolicyDecision,
} from "../contract/tools.js";
import { copyData } from "../data.js";
import { breachOfLimits } from "../tools/result.js";
import { matchesTool } from "./eligibility.js";
import { mergeToolDecision } from "./merges.js";
import type { Rule } from "./rule.js";

/** Trusted policies and result middleware are not hooks, but the same engine runs them by these rules. */

export const trustedPolicyRule: Rule<BeforeToolCallEvent, TrustedToolPolicyContext, TrustedToolPolicyDecision> = {
  run: "sequence",
  failure: "closed",
  timeoutMs: 15_000,
  merge: (soFar, answer, from) =>
    mergeToolDecision(
      soFar,
      answer.allow === false ? { block: true, blockReason: answer.reason ?? answer.blockReason } : answer,
      from,
    ),
  ends: (decision) => decision.block === true,
  // Unlike a hook's, a policy's params replace the call's, and the next policy sees them.
  eventFor: (event, soFar) => copyData({ ...event, params: soFar?.params ?? event.params }),
  applies: matchesTool,
};

export const middlewareRule: Rule<ToolResultMiddlewareEvent, ToolResultMiddlewareContext, { result: AgentToolResult }> =
  {
    run: "sequence",
    failure: "closed",
    timeoutMs: 15_000,
    merge: (_soFar, { result }) => {
      const breach = breachOfLimits(result);
      if (breach) throw new Error(`its result ${breach}`);
      return { result };
    },
    eventFor: (event, soFar) => ({ ...event, result: soFar?.result ?? event.result }),
  };
