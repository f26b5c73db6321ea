import { isChannelPartialDeliveryError } from "../replies/results.js";
import {
  deliverOverPreview,
  type FinalizableLivePreviewAdapter,
  type LivePreviewDeliveryResult,
  type LivePreviewFinalizerDraft,
  type LivePreviewFinalizerResult,
  type PreviewDelivery,
  warnOfCleanup,
} from "./final-delivery.js";

interface Turn {
  started?: boolean;
  /** Some of an answer has been accepted. */
  delivered?: boolean;
  succeeded?: boolean;
  failed?: boolean;
  /** The preview is no longer ours to edit or delete. */
  kept?: boolean;
  /** The preview may be the only trace of the answer, or explains an error. */
  needed?: boolean;
}

export type LivePreviewLifecycle<Payload, Id> = ReturnType<typeof createLivePreviewLifecycle<Payload, Id>>;

/** Knows whether a reply's answer has been delivered, and so whether its preview may go. */
export const createLivePreviewLifecycle = <Payload, Id>(
  options: {
    draft?: LivePreviewFinalizerDraft<Id>;
    retainOnError?: boolean;
    cleanupUndelivered?: boolean;
    onFinalStarted?: () => void;
    onFinalDelivered?: () => void;
    onCleanupFailure?: (error: unknown) => void;
  } = {},
) => {
  const { draft, onCleanupFailure = warnOfCleanup } = options;
  // A delivery keeps the turn that it began in, so one that ends after a reset cannot touch the next.
  let current: Turn = {};

  const begin = (turn: Turn): void => {
    if (turn.started) return;
    turn.started = true;
    options.onFinalStarted?.();
  };
  const finish = (turn: Turn, isError = false): void => {
    const isNews = !isError && !turn.succeeded;
    Object.assign(turn, { delivered: true, failed: false, needed: isError && options.retainOnError });
    turn.succeeded ||= !isError;
    if (isNews && turn === current) options.onFinalDelivered?.();
  };
  const tidily = async (step: () => unknown): Promise<void> => {
    try {
      await step();
    } catch (error) {
      onCleanupFailure(error);
    }
  };
  const remove = (turn: Turn) =>
    tidily(async () => {
      if (turn !== current || turn.kept || turn.needed) return;
      if ((await draft?.clear()) === false) throw new Error("The platform did not confirm the deletion.");
    });
  const cleanup = async ({ failed = false } = {}): Promise<void> => {
    const turn = current;
    await tidily(() => draft?.discardPending?.());
    if (!turn.failed && (turn.delivered || (options.cleanupUndelivered && !failed))) await remove(turn);
  };

  const deliver = async <Edit = never>(
    params: PreviewDelivery<Payload> & {
      isError?: boolean;
      adapter?: Omit<FinalizableLivePreviewAdapter<Payload, Id, Edit>, "draft">;
    },
  ): Promise<LivePreviewFinalizerResult<Payload>> => {
    const turn = current;
    const { adapter, isError, ...delivery } = params;
    const isFinal = params.kind === "final";
    if (isFinal) begin(turn);
    if (isFinal && isError && options.retainOnError) turn.needed = true;
    const live = turn.kept || turn.delivered ? undefined : draft;
    const fenced = live && { ...live, id: () => (turn === current ? live.id() : undefined) };
    try {
      const result = await deliverOverPreview(
        { ...adapter, ...delivery, draft: fenced },
        {
          onPromoted: () => Object.assign(turn, { kept: true, delivered: true }),
          onReplaced: () => finish(turn, isError),
          removePreview: () => remove(turn),
        },
      );
      if (result.kind === "preview-finalized") finish(turn, isError);
      if (result.kind === "preview-retained") turn.needed = true;
      return result;
    } catch (error) {
      if (isFinal && !turn.succeeded) turn.failed = true;
      if (isFinal && isChannelPartialDeliveryError(error)) turn.delivered = true;
      throw error;
    }
  };

  return {
    get previewFinalized(): boolean {
      return Boolean(current.kept || current.delivered);
    },
    get finalStarted(): boolean {
      return Boolean(current.started);
    },
    get finalDelivered(): boolean {
      return Boolean(current.delivered);
    },
    get finalSucceeded(): boolean {
      return Boolean(current.succeeded);
    },
    get finalFailed(): boolean {
      return Boolean(current.failed);
    },
    deliver,
    /** The answer went out by another way. */
    observeDelivery: async (result: LivePreviewDeliveryResult): Promise<void> => {
      if (!result.visibleReplySent) return;
      begin(current);
      finish(current);
      await cleanup();
    },
    observeFailure: (): void => {
      if (!current.delivered) current.failed = true;
    },
    cleanup,
    retainPreview: (): void => {
      current.kept = true;
    },
    reset: (): void => {
      current = {};
    },
  };
};
