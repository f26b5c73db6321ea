import type { Awaitable } from "../../../../domain/contract/values.js";
import { formatErrorMessage } from "../errors/format.js";
import type { ChannelMessageReceiveAckPolicy } from "../outbound/capabilities.js";
import { KeyedAsyncQueue } from "../timing/keyed-queue.js";

export type MessageAckPolicy = ChannelMessageReceiveAckPolicy;
export type MessageAckStage = "receive_record" | "agent_dispatch" | "durable_send" | "manual";

export interface MessageReceiveContext<Message = unknown> {
  id: string;
  channel: string;
  accountId?: string;
  message: Message;
  ackPolicy: MessageAckPolicy;
  ackState: "pending" | "acked" | "nacked";
  ackedAt?: number;
  nackErrorMessage?: string;
  receivedAt: number;
  signal: AbortSignal;
  shouldAckAfter(stage: MessageAckStage): boolean;
  ack(): Promise<void>;
  nack(error: unknown): Promise<void>;
}

export const shouldAckMessageAfterStage = (policy: MessageAckPolicy, stage: MessageAckStage): boolean =>
  policy === `after_${stage}`;

/** Acknowledging twice, or refusing twice, tells the platform once. */
export const createMessageReceiveContext = <Message>(
  params: Pick<MessageReceiveContext<Message>, "id" | "channel" | "accountId" | "message"> &
    Partial<Pick<MessageReceiveContext, "ackPolicy" | "receivedAt" | "signal">> & {
      onAck?: () => Awaitable<void>;
      onNack?: (error: unknown) => Awaitable<void>;
    },
): MessageReceiveContext<Message> => {
  const { onAck, onNack, ...given } = params;
  const answers = new KeyedAsyncQueue();
  const context: MessageReceiveContext<Message> = {
    ...given,
    ackPolicy: given.ackPolicy ?? "after_receive_record",
    ackState: "pending",
    receivedAt: given.receivedAt ?? Date.now(),
    signal: given.signal ?? new AbortController().signal,
    shouldAckAfter: (stage) => shouldAckMessageAfterStage(context.ackPolicy, stage),
    ack: () =>
      answers.enqueue("", async () => {
        if (context.ackState === "acked") return;
        await onAck?.();
        Object.assign(context, { ackState: "acked", ackedAt: Date.now(), nackErrorMessage: undefined });
      }),
    nack: (error) =>
      answers.enqueue("", async () => {
        if (context.ackState === "nacked") return;
        await onNack?.(error);
        Object.assign(context, { ackState: "nacked", nackErrorMessage: formatErrorMessage(error) });
      }),
  };
  return context;
};
