import type { InboundMessage } from "../../domain/channels/message.js";
import type { Channel } from "../../domain/channels/registry.js";
import type { Session } from "../../domain/config/agents.js";
import type { InboundContext, ReplyDispatcher, ReplyKind, ReplyOptions } from "../../domain/contract/channel-host.js";
import type { ReplyPayload } from "../../domain/contract/values.js";

/** One inbound message, on its way to its answer. */
export interface Exchange {
  readonly ctx: InboundContext;
  readonly message: InboundMessage;
  readonly session: Session;
  readonly runId: string;
  /** Nothing for a plugin that dispatches under a name which it has not registered. */
  readonly channel: Channel | undefined;
  readonly dispatcher: ReplyDispatcher;
  readonly options: ReplyOptions;
  /** False where `session.sendPolicy` denies it. The turn is run all the same. */
  readonly maySend: boolean;
  /** Calls the channel's code without waiting for it. What it throws is logged. */
  readonly tell: (call: () => unknown) => void;
  /** Queues a reply, unless it is empty or may not be sent. */
  readonly reply: (payload: ReplyPayload, kind?: ReplyKind) => void;
}
