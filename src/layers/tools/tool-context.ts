import type { Session } from "../../domain/config/agents.js";
import type { ToolHookContext } from "../../domain/contract/hooks.js";
import type { OpenClawPluginToolContext } from "../../domain/contract/tools.js";
import { type Caller, type CallOptions, isOwner } from "../../domain/tools/call.js";
import type { HostConfig } from "../../services/host/host-config.js";

/** What a tool factory is told. `isCurrent` says whether the call that the tools are built for is still going on. */
export const toolContext = (
  config: HostConfig["Type"],
  session: Session,
  caller: Caller,
  isCurrent: () => boolean,
): OpenClawPluginToolContext => ({
  config: config.current(),
  runtimeConfig: config.current(),
  getRuntimeConfig: config.current,
  ...config.foldersOf(session.agentId),
  ...session,
  sessionId: caller.sessionId,
  messageChannel: caller.messageChannel,
  agentAccountId: caller.agentAccountId,
  requesterSenderId: caller.requesterSenderId,
  senderIsOwner: isOwner(caller),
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
  const { messageChannel: channel, agentAccountId: accountId, requesterSenderId: senderId } = options;
  const context: ToolHookContext & { toolCallId: string } = { toolName, toolCallId, agentId, sessionKey };
  if (sessionId) context.sessionId = sessionId;
  if (runId) context.runId = runId;
  if (channel || accountId || senderId || options.senderIsOwner !== undefined) {
    context.requester = { channel, accountId, ...(senderId && { senderId }), senderIsOwner: isOwner(options) };
  }
  return context;
};
