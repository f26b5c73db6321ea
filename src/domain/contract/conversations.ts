import type { ApprovalDecision } from "./hooks.js";
import type { ReplyPayload } from "./values.js";

/** One chat, or one thread of it, on one account of a channel. */
export interface Conversation {
  channel: string;
  accountId: string;
  conversationId: string;
  parentConversationId?: string;
  threadId?: string | number;
}

export interface PluginConversationBindingRequestParams {
  summary?: string;
  /** How the user can end the binding. It is shown when the plugin does not answer. */
  detachHint?: string;
  data?: Record<string, unknown>;
}

/** A conversation whose messages go to a plugin's `inbound_claim`, and not to the agent. */
export interface PluginConversationBinding extends Conversation, PluginConversationBindingRequestParams {
  bindingId: string;
  pluginId: string;
  pluginName?: string;
  pluginRoot: string;
  boundAt: number;
}

export type PluginConversationBindingRequestResult =
  | { status: "bound"; binding: PluginConversationBinding }
  | { status: "pending"; approvalId: string; reply: ReplyPayload }
  | { status: "error"; message: string };

export interface PluginConversationBindingResolvedEvent {
  status: "approved" | "denied";
  binding?: PluginConversationBinding;
  decision: ApprovalDecision;
  request: PluginConversationBindingRequestParams & { requestedBySenderId?: string; conversation: Conversation };
}

/** What a command or an interactive handler may do about the conversation that it was called in. */
export interface BindingHelpers {
  requestConversationBinding(
    params?: PluginConversationBindingRequestParams,
  ): Promise<PluginConversationBindingRequestResult>;
  detachConversationBinding(): Promise<{ removed: boolean }>;
  getCurrentConversationBinding(): Promise<PluginConversationBinding | null>;
}
