import type { Open } from "../../../../domain/contract/values.js";
import type { MessageReceipt } from "../outbound/receipts.js";

export interface RenderedMessageBatch<Payload = unknown> {
  payloads: Payload[];
  plan: Open;
}

/** Where a preview stands. Each change makes a new state. */
export interface LiveMessageState<Payload = unknown> {
  phase: "idle" | "previewing" | "finalizing" | "finalized" | "cancelled";
  canFinalizeInPlace: boolean;
  receipt?: MessageReceipt;
  lastRendered?: RenderedMessageBatch<Payload>;
}

export const createLiveMessageState = <Payload = unknown>(
  params: Partial<Omit<LiveMessageState<Payload>, "phase">> = {},
): LiveMessageState<Payload> => ({
  ...params,
  phase: params.receipt ? "previewing" : "idle",
  canFinalizeInPlace: params.canFinalizeInPlace ?? params.receipt !== undefined,
});

export const markLiveMessagePreviewUpdated = <Payload>(
  state: LiveMessageState<Payload>,
  lastRendered: RenderedMessageBatch<Payload>,
): LiveMessageState<Payload> => ({ ...state, phase: "previewing", lastRendered });

export const markLiveMessageFinalized = <Payload>(
  state: LiveMessageState<Payload>,
  receipt: MessageReceipt,
): LiveMessageState<Payload> => ({ ...state, phase: "finalized", canFinalizeInPlace: false, receipt });

export const markLiveMessageCancelled = <Payload>(state: LiveMessageState<Payload>): LiveMessageState<Payload> => ({
  ...state,
  phase: "cancelled",
  canFinalizeInPlace: false,
});
