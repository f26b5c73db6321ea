import type { Conversation } from "../contract/conversations.js";
import type { AgentToolUpdateCallback, MiddlewareRuntime } from "../contract/tools.js";
import type { JsonSchemaObject } from "../contract/values.js";

/** Who is calling. Tool factories, policies and hooks see these, and the agent's tool policy applies. */
export interface Caller {
  /** By default the agent of `sessionKey`, else the config's default agent. */
  readonly agentId?: string;
  /** By default the agent's main session, `agent:<agentId>:main`. */
  readonly sessionKey?: string;
  readonly sessionId?: string;
  readonly runId?: string;
  readonly messageChannel?: string;
  readonly agentAccountId?: string;
  /**
   * The user on whose behalf this is done, as the application has authenticated them. Requester-scoped MCP servers
   * connect with this user's credentials, so never pass on what a client says of itself.
   */
  readonly requesterSenderId?: string;
  /** True by default, since whoever holds the host or its token is its owner; false by default for a named requester. */
  readonly senderIsOwner?: boolean;
  /** The chat that the run answers, and the address of its replies. @internal */
  readonly conversation?: Conversation & { readonly to: string };
  /** The call came over the network, so `gateway.tools` applies too. @internal */
  readonly overGateway?: boolean;
}

export interface CallOptions extends Caller {
  readonly toolCallId?: string;
  /** Becomes `args.action`, if the tool takes one and the arguments have none. @internal */
  readonly action?: string;
  /** Whose result middleware applies. By default `openclaw`. @internal */
  readonly runtime?: MiddlewareRuntime;
  /** False refuses a call that needs approval, and asks nobody. */
  readonly approvals?: boolean;
  /** Hears the partial results that the tool reports. They have not passed middleware. */
  readonly onUpdate?: AgentToolUpdateCallback;
}

/** A tool as a catalog shows it. */
export interface ToolInfo {
  readonly name: string;
  readonly label: string;
  readonly description: string;
  readonly parameters: JsonSchemaObject;
  readonly outputSchema?: JsonSchemaObject;
  /** Nothing for a tool of the embedding application. */
  readonly pluginId: string | undefined;
  readonly optional: boolean;
  readonly risk?: "low" | "medium" | "high";
  readonly tags?: ReadonlyArray<string>;
}

/** A tool that is there, and is not offered. `<server>__*` stands for all those of an MCP server. */
export interface HiddenTool {
  readonly name: string;
  readonly pluginId?: string;
  readonly fix: string;
}

export const MAX_ARGUMENT_DEPTH = 64;

export const isOwner = ({ senderIsOwner, requesterSenderId }: Caller): boolean => senderIsOwner ?? !requesterSenderId;
