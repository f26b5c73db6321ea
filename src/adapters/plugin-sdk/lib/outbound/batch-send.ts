/** Sends through the host, with its hooks and chunking. Nothing is queued: what fails is reported, and not sent again. */

import type { OutboundDeliveryResult } from "../../../../domain/contract/channels.js";
import type { Awaitable, Open } from "../../../../domain/contract/values.js";
import { normalizeTrimmedStringList } from "../coerce/lists.js";
import {
  createLiveMessageState,
  type LiveMessageState,
  markLiveMessagePreviewUpdated,
  type RenderedMessageBatch,
} from "../drafts/live-state.js";
import { requireHost } from "../require-host.js";
import type { ReplyPayload } from "../text/payloads/content.js";
import { createOutboundPayloadPlan } from "./payload-plan.js";
import { createMessageReceiptFromOutboundResults, type MessageReceipt, platformIdsOf } from "./receipts.js";
import type { OutboundSessionContext } from "./session-context.js";

type Batch = RenderedMessageBatch<ReplyPayload>;
type Preview = LiveMessageState<ReplyPayload>;

export type DurableMessagePayloadDeliveryOutcome = { index: number } & (
  | { status: "sent"; results: OutboundDeliveryResult[] }
  | { status: "suppressed"; reason: string }
  | {
      status: "failed";
      error: unknown;
      sentBeforeError: boolean;
      stage: "platform_send";
      results: OutboundDeliveryResult[];
    }
);

type Evidence = { results: OutboundDeliveryResult[]; receipt: MessageReceipt };

export type DurableMessageBatchSendResult = { payloadOutcomes: DurableMessagePayloadDeliveryOutcome[] } & (
  | ({ status: "sent" } & Evidence)
  | ({ status: "suppressed"; reason: string } & Evidence)
  | ({ status: "partial_failed"; error: unknown; sentBeforeError: true } & Evidence)
  | { status: "failed"; error: unknown; stage: "platform_send" }
);

export type DurableMessageSendContextParams = Open<{
  channel: string;
  to: string;
  payloads: ReplyPayload[];
  accountId?: string;
  threadId?: string | number | null;
  replyToId?: string | null;
  session?: OutboundSessionContext;
  /** Go on to the next payload after a failure. */
  bestEffort?: boolean;
  /** Heeded between payloads. */
  signal?: AbortSignal;
  preview?: Preview;
  onError?(error: unknown, payload: ReplyPayload): void;
  onPayloadDeliveryOutcome?(outcome: DurableMessagePayloadDeliveryOutcome): void;
  onDeliveryResult?(result: OutboundDeliveryResult): Awaitable<void>;
  onPreviewUpdate?(rendered: Batch, state: Preview): Awaitable<Preview>;
  onEditReceipt?(receipt: MessageReceipt, rendered: Batch): Awaitable<MessageReceipt>;
  onDeleteReceipt?(receipt: MessageReceipt): Awaitable<void>;
  onCommitReceipt?(receipt: MessageReceipt): Awaitable<void>;
  onSendFailure?(error: unknown): Awaitable<void>;
}>;

const render = (payloads: ReplyPayload[]): Batch => {
  const items = payloads.map((payload, index) => {
    const text = payload.text?.trim();
    const mediaUrls = normalizeTrimmedStringList(payload.mediaUrls);
    const single = payload.mediaUrl?.trim();
    if (single && !mediaUrls.includes(single)) mediaUrls.unshift(single);
    const hasMedia = mediaUrls.length > 0;
    const voice = hasMedia && payload.audioAsVoice === true;
    const blocks: number = payload.presentation?.blocks?.length ?? 0;
    const { interactive, channelData } = payload;
    const holds = { text, media: hasMedia && !voice, voice, presentation: blocks, interactive, channelData };
    const kinds = Object.entries(holds).flatMap(([kind, held]) => (held ? [kind] : []));
    return {
      ...{ index, kinds: kinds.length > 0 ? kinds : ["empty"], mediaUrls },
      ...(text && { text }),
      ...(voice && { audioAsVoice: true }),
      ...(blocks > 0 && { presentationBlockCount: blocks }),
      ...(interactive && { hasInteractive: true }),
      ...(channelData && { hasChannelData: true }),
    };
  });
  const counts = ["text", "voice", "presentation", "interactive", "channelData"].map((kind) => [
    `${kind}Count`,
    items.filter(({ kinds }) => kinds.includes(kind)).length,
  ]);
  const mediaCount = items.flatMap(({ mediaUrls }) => mediaUrls).length;
  return { payloads, plan: { payloadCount: items.length, ...Object.fromEntries(counts), mediaCount, items } };
};

const sendOne = async (
  params: DurableMessageSendContextParams,
  given: ReplyPayload,
  index: number,
): Promise<DurableMessagePayloadDeliveryOutcome> => {
  const { channels } = requireHost("sendDurableMessageBatch");
  const { channel, to, accountId, silent, forceDocument, signal = params.abortSignal } = params;
  const failed = (error: unknown, results: OutboundDeliveryResult[]) =>
    ({ index, status: "failed", error, stage: "platform_send", sentBeforeError: results.length > 0, results }) as const;
  if (signal?.aborted) return failed(signal.reason, []);
  const [planned] = createOutboundPayloadPlan([given]);
  if (!planned) return { index, status: "suppressed", reason: "no_visible_payload" };

  const report = await channels.send({
    ...{ channel, to, accountId, silent, forceDocument, payloads: [planned.payload] },
    threadId: params.threadId ?? undefined,
    replyToId: params.replyToId ?? undefined,
    sessionKey: params.session?.key,
    mediaLocalRoots: params.mediaAccess?.localRoots,
  });
  const made = report.results.filter(({ outcome }) => outcome !== "not_sent");
  const results = made.filter((result) => platformIdsOf(result).length > 0);
  if (report.error) return failed(Object.assign(new Error(report.error.message), report.error), results);
  if (results.length > 0) return { index, status: "sent", results };
  const unsent = report.results.length > 0 ? "adapter_returned_no_send" : "cancelled_by_message_sending_hook";
  return { index, status: "suppressed", reason: made.length > 0 ? "adapter_returned_no_identity" : unsent };
};

const sendAll = async (
  params: DurableMessageSendContextParams,
  payloads: ReplyPayload[],
): Promise<DurableMessageBatchSendResult> => {
  const payloadOutcomes: DurableMessagePayloadDeliveryOutcome[] = [];
  const results: OutboundDeliveryResult[] = [];
  for (const [index, payload] of payloads.entries()) {
    const outcome = await sendOne(params, payload, index);
    payloadOutcomes.push(outcome);
    for (const result of outcome.status === "suppressed" ? [] : outcome.results) {
      results.push(result);
      await params.onDeliveryResult?.(result);
    }
    params.onPayloadDeliveryOutcome?.(outcome);
    if (outcome.status !== "failed") continue;
    if (!params.bestEffort) break;
    params.onError?.(outcome.error, payload);
  }
  const placement = { threadId: params.threadId?.toString(), replyToId: params.replyToId ?? undefined };
  const evidence = {
    results,
    receipt: createMessageReceiptFromOutboundResults({ results, ...placement }),
    payloadOutcomes,
  };
  const failure = payloadOutcomes.find((outcome) => outcome.status === "failed");
  if (results.length > 0)
    return failure
      ? { status: "partial_failed", ...evidence, error: failure.error, sentBeforeError: true }
      : { status: "sent", ...evidence };
  if (failure) return { status: "failed", error: failure.error, stage: failure.stage, payloadOutcomes };
  const reason = payloadOutcomes.find((outcome) => outcome.status === "suppressed")?.reason ?? "no_visible_result";
  return { status: "suppressed", ...evidence, reason };
};

const lacking = (callback: string): never => {
  throw new Error(`This send context was made without ${callback}. Pass it in the context's params.`);
};

const contextOf = (params: DurableMessageSendContextParams) => {
  const { channel, to, accountId, previousReceipt, durability = "required", attempt = 1 } = params;
  const context = {
    ...{ id: `${channel}:${to}`, channel, to, accountId, durability, attempt, previousReceipt },
    signal: (params.signal ?? params.abortSignal ?? new AbortController().signal) as AbortSignal,
    preview: params.preview ?? createLiveMessageState<ReplyPayload>(),
    render: async (): Promise<Batch> => render(params.payloads),
    previewUpdate: async (rendered: Batch): Promise<Preview> => {
      const update = params.onPreviewUpdate?.(rendered, context.preview);
      context.preview = (await update) ?? markLiveMessagePreviewUpdated(context.preview, rendered);
      return context.preview;
    },
    send: (rendered: Batch) => sendAll(params, rendered.payloads),
    edit: async (receipt: MessageReceipt, rendered: Batch): Promise<MessageReceipt> => {
      const edited = await (params.onEditReceipt ?? lacking("onEditReceipt"))(receipt, rendered);
      context.preview = { ...context.preview, receipt: edited, lastRendered: rendered };
      return edited;
    },
    delete: async (receipt: MessageReceipt) => (params.onDeleteReceipt ?? lacking("onDeleteReceipt"))(receipt),
    commit: async (receipt: MessageReceipt) => params.onCommitReceipt?.(receipt),
    /** What the observer throws must not hide the failure that it is told of. */
    fail: (error: unknown): Promise<void> => (async () => params.onSendFailure?.(error))().catch(() => {}),
  };
  return context;
};

export type DurableMessageSendContext = ReturnType<typeof contextOf>;

export const withDurableMessageSendContext = async <T>(
  params: DurableMessageSendContextParams,
  run: (context: DurableMessageSendContext) => Promise<T>,
): Promise<T> => {
  const context = contextOf(params);
  try {
    return await run(context);
  } catch (error) {
    await context.fail(error);
    throw error;
  }
};

export const sendDurableMessageBatch = (params: DurableMessageSendContextParams) =>
  withDurableMessageSendContext(params, async (context) => {
    const result = await context.send(await context.render());
    await ("error" in result ? context.fail(result.error) : context.commit(result.receipt));
    return result;
  });
