import type { Session } from "../../domain/config/agents.js";
import type { ToolHookContext } from "../../domain/contract/hooks.js";
import type { OpenClawPluginToolContext } from "../../domain/contract/tools.js";
import type { Caller, CallOptions } from "../../domain/tools/call.js";
import type { HostConfig } from "../../services/host/host-config.js";

/** What a tool factory is told. `isCurrent` says whether the call that the tools are built for is still going on. */
export const toolContext = (
  config: HostConfig["Type"],
  session: Session,
  { sessionId, messageChannel, agentAccountId, senderIsOwner = true }: Caller,
  isCurrent: () => boolean,
): OpenClawPluginToolContext => ({
  config: config.current(),
  runtimeConfig: config.current(),
  getRuntimeConfig: config.current,
  ...config.foldersOf(session.agentId),
  ...session,
  sessionId,
  messageChannel,
  agentAccountId,
  senderIsOwner,
  sandboxed: false,
  assertInvocationCurrent: () => {
    if (!isCurrent()) throw new Error("The call that this tool was built for has ended.");
  },
});

/** What policies and hooks are told. It has only what the caller gave. */
export const hookContext = (
  toolName: string,
  { agentId, sessionKey }: Session,
  options: CallOptions,
): ToolHookContext & { readonly toolCallId: string } => {
  const { toolCallId = crypto.randomUUID(), sessionId, runId } = options;
  const { messageChannel: channel, agentAccountId: accountId, senderIsOwner } = options;
  const context: ToolHookContext & { toolCallId: string } = { toolName, toolCallId, agentId, sessionKey };
  if (sessionId) context.sessionId = sessionId;
  if (runId) context.runId = runId;
  if (channel || accountId || senderIsOwner !== undefined) {
    context.requester = { channel, accountId, senderIsOwner: senderIsOwner ?? true };
  }
  return context;
};
