import type { ChannelOutboundContext, OutboundDeliveryResult } from "../../../../domain/contract/channels.js";
import type { Awaitable, Open } from "../../../../domain/contract/values.js";

/** @deprecated Return an `OutboundDeliveryResult`, and throw on failure. */
export interface ChannelSendRawResult {
  ok: boolean;
  messageId?: string | null;
  error?: string | null;
}

export const attachChannelToResult = <T extends object>(channel: string, result: T): T & { channel: string } => ({
  ...result,
  channel,
});

export const attachChannelToResults = <T extends object>(channel: string, results: readonly T[]) =>
  results.map((result) => attachChannelToResult(channel, result));

export const createEmptyChannelResult = (channel: string, result: Open = {}): OutboundDeliveryResult =>
  attachChannelToResult(channel, { messageId: "", ...result });

export const buildChannelSendResult = (channel: string, result: ChannelSendRawResult) => ({
  channel,
  ok: result.ok,
  messageId: result.messageId ?? "",
  error: result.error ? new Error(result.error) : undefined,
});

type Sender<Result> = (context: ChannelOutboundContext) => Awaitable<Result>;

const andThen = <Result>(send: Sender<Result> | undefined, finish: (result: Result) => OutboundDeliveryResult) =>
  send && (async (context: ChannelOutboundContext) => finish(await send(context)));

export const createAttachedChannelResultAdapter = (
  params: { channel: string } & Partial<
    Record<"sendText" | "sendMedia" | "sendPoll", Sender<Open<{ messageId: string }>>>
  >,
) => {
  const attach = (result: Open<{ messageId: string }>) => attachChannelToResult(params.channel, result);
  return {
    sendText: andThen(params.sendText, attach),
    sendMedia: andThen(params.sendMedia, attach),
    sendPoll: andThen(params.sendPoll, attach),
  };
};

/** A result that is not `ok` becomes a rejection, so that nobody takes it for a delivery. */
export const createRawChannelSendResultAdapter = (
  params: { channel: string } & Partial<Record<"sendText" | "sendMedia", Sender<ChannelSendRawResult>>>,
) => {
  const check = (raw: ChannelSendRawResult) => {
    const result = buildChannelSendResult(params.channel, raw);
    if (result.ok) return result;
    throw result.error ?? new Error(`The channel "${params.channel}" could not send the message, and gave no reason.`);
  };
  return { sendText: andThen(params.sendText, check), sendMedia: andThen(params.sendMedia, check) };
};
