/** Puts an answer in its preview's place: by editing that message or, failing that, by a new one. */

import type { ReplyKind } from "../../../../domain/contract/channel-host.js";
import type { Awaitable } from "../../../../domain/contract/values.js";
import { formatErrorMessage } from "../errors/format.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { createPreviewMessageReceipt, type MessageReceipt } from "../outbound/receipts.js";
import {
  type ChannelDeliveryResult,
  createAcceptedChannelDeliveryResult,
  createChannelPartialDeliveryError,
  isChannelPartialDeliveryError,
} from "../replies/results.js";
import {
  createLiveMessageState,
  type LiveMessageState,
  markLiveMessageCancelled,
  markLiveMessageFinalized,
} from "./live-state.js";

export type LivePreviewDeliveryResult = ChannelDeliveryResult & { visibleReplySent: boolean };

/** Nothing, like true, means that it was sent. */
type Sent = LivePreviewDeliveryResult | boolean | void;

export interface LivePreviewFinalizerDraft<Id> {
  flush: () => Promise<void>;
  id: () => Id | undefined;
  seal?: () => Promise<void>;
  discardPending?: () => Promise<void>;
  /** False means that the message may still be there. */
  clear: () => Promise<boolean | void>;
}

export interface FinalizableLivePreviewAdapter<Payload, Id, Edit> {
  draft?: LivePreviewFinalizerDraft<Id>;
  /** Nothing if the answer cannot be an edit. */
  buildFinalEdit?: (payload: Payload) => Edit | undefined;
  editFinal?: (id: Id, edit: Edit) => Promise<void | LivePreviewDeliveryResult>;
  resolveFinalizedId?: (id: Id, edit: Edit) => Id | undefined;
  createPreviewReceipt?: (id: Id, edit: Edit) => MessageReceipt;
  onPreviewFinalized?: (id: Id, receipt: MessageReceipt, state: LiveMessageState<Payload>) => Awaitable<void>;
  /** What the edit could not carry, such as media. */
  buildSupplementalPayload?: (payload: Payload) => Payload | undefined;
  deliverSupplemental?: (payload: Payload) => Promise<Sent>;
  /** `retain` is for an edit that may have worked, where a new message could say the same twice. */
  handlePreviewEditError?: (params: {
    error: unknown;
    id: Id;
    edit: Edit;
    payload: Payload;
    liveState: LiveMessageState<Payload>;
  }) => Awaitable<"fallback" | "retain">;
  logPreviewEditFailure?: (error: unknown) => void;
}

export interface PreviewDelivery<Payload> {
  kind: ReplyKind;
  payload: Payload;
  liveState?: LiveMessageState<Payload>;
  deliverNormally: (payload: Payload) => Promise<Sent>;
  onNormalDelivered?: () => Awaitable<void>;
}

export interface LivePreviewFinalizerResult<Payload> {
  kind: "normal-delivered" | "normal-skipped" | "preview-finalized" | "preview-retained";
  liveState?: LiveMessageState<Payload>;
  deliveryResult?: LivePreviewDeliveryResult;
}

/** Whoever owns the preview. It hears of each fact before the channel's observers do, since those may throw. */
export interface Custodian {
  onPromoted?(): void;
  onReplaced?(): void;
  removePreview(): Promise<void>;
}

export const warnOfCleanup = (error: unknown): void =>
  createSubsystemLogger("channels").warn(`A preview could not be removed: ${formatErrorMessage(error)}`);

const accepted = (sent: Sent): LivePreviewDeliveryResult | undefined => {
  const result = typeof sent === "object" && sent !== null ? sent : { visibleReplySent: sent !== false };
  return result.visibleReplySent ? result : undefined;
};

export const deliverOverPreview = async <Payload, Id, Edit>(
  params: PreviewDelivery<Payload> & FinalizableLivePreviewAdapter<Payload, Id, Edit>,
  custodian: Custodian,
): Promise<LivePreviewFinalizerResult<Payload>> => {
  const { payload, draft, editFinal } = params;
  const state = params.liveState ?? createLiveMessageState<Payload>({ canFinalizeInPlace: draft !== undefined });

  const supplement = async (): Promise<LivePreviewDeliveryResult | undefined> => {
    const extra = params.buildSupplementalPayload?.(payload);
    if (extra === undefined) return undefined;
    const own = params.deliverSupplemental ? await params.deliverSupplemental(extra) : false;
    if (own !== false) return accepted(own);
    const sent = await params.deliverNormally(extra);
    if (sent === false) throw new Error("The answer's text was delivered, but the rest of it was not.");
    if (accepted(sent)) await params.onNormalDelivered?.();
    return accepted(sent);
  };

  const promote = async (): Promise<LivePreviewFinalizerResult<Payload> | undefined> => {
    const edit = state.canFinalizeInPlace ? params.buildFinalEdit?.(payload) : undefined;
    if (!draft || !editFinal || edit === undefined) return undefined;
    await draft.flush();
    const id = draft.id();
    if (id === undefined) return undefined;
    await draft.seal?.();
    let edited: LivePreviewDeliveryResult | undefined;
    try {
      edited = accepted(await editFinal(id, edit));
    } catch (error) {
      params.logPreviewEditFailure?.(error);
      const verdict = await params.handlePreviewEditError?.({ error, id, edit, payload, liveState: state });
      if (verdict !== "retain") return undefined;
      const receipt = state.receipt ?? params.createPreviewReceipt?.(id, edit) ?? createPreviewMessageReceipt({ id });
      return { kind: "preview-retained", liveState: { ...state, phase: "previewing", receipt } };
    }
    if (!edited) return { kind: "normal-skipped", liveState: state };
    custodian.onPromoted?.();
    const finalId = params.resolveFinalizedId?.(id, edit) ?? id;
    const receipt =
      edited.receipt ?? params.createPreviewReceipt?.(finalId, edit) ?? createPreviewMessageReceipt({ id: finalId });
    const liveState = markLiveMessageFinalized(state, receipt);
    await params.onPreviewFinalized?.(finalId, receipt, liveState);
    const main = { ...edited, receipt };
    const extra = await supplement().catch((error) => {
      const more = isChannelPartialDeliveryError(error) ? [error.deliveryResult] : [];
      const seen = createAcceptedChannelDeliveryResult({ deliveryResults: [main, ...more] });
      throw createChannelPartialDeliveryError(error, seen);
    });
    const deliveryResult = extra ? createAcceptedChannelDeliveryResult({ deliveryResults: [main, extra] }) : main;
    return { kind: "preview-finalized", liveState, deliveryResult };
  };

  const isFinal = params.kind === "final";
  const promoted = isFinal && (await promote());
  if (promoted) return promoted;
  const replaces = isFinal && draft !== undefined;
  // A draft that cannot be stopped has to go first, or a late update could land after the answer.
  if (replaces) await (draft.discardPending ? draft.discardPending() : custodian.removePreview());
  const liveState = replaces ? markLiveMessageCancelled(state) : state;
  const deliveryResult = accepted(await params.deliverNormally(payload));
  if (!deliveryResult) return { kind: "normal-skipped", liveState };
  try {
    if (isFinal) custodian.onReplaced?.();
    await params.onNormalDelivered?.();
  } finally {
    if (replaces) await custodian.removePreview();
  }
  return { kind: "normal-delivered", liveState, deliveryResult };
};

export const deliverFinalizableLivePreview = <Payload, Id, Edit>(
  params: PreviewDelivery<Payload> & FinalizableLivePreviewAdapter<Payload, Id, Edit>,
) => deliverOverPreview(params, { removePreview: async () => void (await params.draft?.clear().catch(warnOfCleanup)) });

export const defineFinalizableLivePreviewAdapter = <Payload, Id, Edit>(
  adapter: FinalizableLivePreviewAdapter<Payload, Id, Edit>,
) => adapter;

export const deliverWithFinalizableLivePreviewAdapter = <Payload, Id, Edit>({
  adapter,
  ...delivery
}: PreviewDelivery<Payload> & { adapter?: FinalizableLivePreviewAdapter<Payload, Id, Edit> }) =>
  deliverFinalizableLivePreview({ ...adapter, ...delivery });

/** @deprecated Use `createLivePreviewLifecycle`. */
export const deliverFinalizableDraftPreview = async <Payload, Id, Edit>(
  params: PreviewDelivery<Payload> & Omit<FinalizableLivePreviewAdapter<Payload, Id, Edit>, "handlePreviewEditError">,
) => (await deliverFinalizableLivePreview(params)).kind;
