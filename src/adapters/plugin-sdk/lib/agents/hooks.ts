/** For a harness to tell plugins of its work. What the host has told them already is not told twice. */
import type { HarnessHookName, RunIds } from "../../../../domain/contract/agent-runtimes.js";
import type { AgentMessage, Open } from "../../../../domain/contract/values.js";
import { requireHost } from "../require-host.js";

type Context = Open<RunIds>;
type Told = Open<{ event: Open; ctx: Context }>;
type Compaction = Open<{ sessionFile?: string; messages?: AgentMessage[]; ctx: Context }>;

/** An observer's failure is never the harness's. */
const observe = (name: HarnessHookName, event: Open, context: Context): Promise<void> =>
  requireHost(`The ${name} hook`)
    .agentRuntimes.observe(name, event, context)
    .catch(() => {});

export const awaitAgentEndSideEffects = ({ event, ctx }: Told): Promise<void> => observe("agent_end", event, ctx);

export const runAgentEndSideEffects = (params: Told): void => void awaitAgentEndSideEffects(params);

export const runAgentHarnessLlmInputHook = ({ event, ctx }: Told): void => void observe("llm_input", event, ctx);

export const runAgentHarnessLlmOutputHook = ({ event, ctx }: Told): void => void observe("llm_output", event, ctx);

export const runAgentHarnessBeforeCompactionHook = ({ ctx, ...event }: Compaction): Promise<void> =>
  observe("before_compaction", { ...event, messageCount: event.messages?.length ?? -1 }, ctx);

export const runAgentHarnessAfterCompactionHook = ({
  ctx,
  messages,
  ...event
}: Compaction & { compactedCount: number }): Promise<void> =>
  observe("after_compaction", { ...event, messageCount: messages?.length ?? -1 }, ctx);

export const runAgentHarnessAfterToolCallHook = ({
  startArgs: params,
  result,
  error,
  startedAt,
  ...context
}: Open<RunIds & { toolName: string; toolCallId: string; startArgs: Open; startedAt?: number }>): Promise<void> => {
  const { toolName, toolCallId, runId } = context;
  const timing = startedAt !== undefined && { durationMs: Date.now() - startedAt };
  return observe("after_tool_call", { toolName, toolCallId, runId, params, result, error, ...timing }, context);
};
