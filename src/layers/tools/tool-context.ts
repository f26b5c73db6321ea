import type { Session } from "../../domain/config/agents.js";
import type { OpenClawPluginToolContext } from "../../domain/contract/tools.js";
import type { Caller } from "../../domain/tools/call.js";
import type { HostConfig } from "../../services/host-config.js";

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
