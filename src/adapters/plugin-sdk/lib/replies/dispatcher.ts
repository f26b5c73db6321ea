/** The queue of one message's replies. They go out one at a time, in order, and one's failure does not stop the next. */

import type {
  ReplyCounts,
  ReplyDispatcher,
  ReplyKind,
  ReplyOptions,
} from "../../../../domain/contract/channel-host.js";
import type { Awaitable, Open, ReplyPayload, Untyped } from "../../../../domain/contract/values.js";
import { formatErrorMessage } from "../errors/format.js";
import type { TypingCallbacks } from "../feedback/typing.js";
import { enterHost, findHost } from "../host.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { sleep } from "../timing/wait.js";
import { withTimeout } from "../timing/with-timeout.js";
import { type NormalizeReplyOptions, normalizeReply, type ReplySkipReason } from "./normalize.js";
import { byKind, type ReplyDispatchReceipt, type ReplyFate, wasNeverSent } from "./results.js";
import { type HumanDelayConfig, humanDelayMs } from "./settings.js";

export type ReplyDispatchRuntimeInfo = Open<{ kind: ReplyKind }>;

type Info = ReplyDispatchRuntimeInfo;

/** Null cancels the reply. */
export type ReplyDispatchBeforeDeliver = (payload: ReplyPayload, info: Info) => Awaitable<ReplyPayload | null>;

export interface ReplyDispatchBeforeDeliverOptions {
  timeoutMs?: number;
}

const STAGE_TIMEOUT_MS = 15_000;

export interface ReplyDispatcherOptions extends NormalizeReplyOptions {
  deliver: (payload: ReplyPayload, info: Info) => Awaitable<unknown>;
  beforeDeliver?: ReplyDispatchBeforeDeliver;
  beforeDeliverOptions?: ReplyDispatchBeforeDeliverOptions;
  /** A pause before each block but the first. */
  humanDelay?: HumanDelayConfig;
  onSkip?: (payload: ReplyPayload, info: Info & { reason: ReplySkipReason }) => void;
  onBeforeDeliverCancelled?: (payload: ReplyPayload, info: Info) => Awaitable<void>;
  onError?: (error: unknown, info: Info) => Awaitable<void>;
  onDeliverySettled?: (info: Info) => void;
  /** The queue has run empty after `markComplete`. */
  onIdle?: () => Awaitable<void>;
}

export interface SettlingDispatcher extends ReplyDispatcher {
  supportsSettledReceipt: true;
  appendBeforeDeliver(stage: ReplyDispatchBeforeDeliver, options?: ReplyDispatchBeforeDeliverOptions): void;
  waitForIdle(): Promise<ReplyDispatchReceipt>;
  getCancelledCounts(): ReplyCounts;
  getFailedCounts(): ReplyCounts;
}

/** For a channel's callback, whose failure is no reason to hold up a reply. */
export const observe = async (name: string, call: () => unknown): Promise<void> => {
  try {
    await call();
  } catch (error) {
    createSubsystemLogger("replies").warn(`${name} failed: ${formatErrorMessage(error)}`);
  }
};

const fateOf = (result: Untyped): ReplyFate => {
  if (result?.ambiguous === true) return "failedAfterSend";
  return result?.visibleReplySent === false ? "deliveredNotVisible" : "delivered";
};

export const createReplyDispatcher = (options: ReplyDispatcherOptions): SettlingDispatcher => {
  const host = findHost();
  const stages: ReplyDispatchBeforeDeliver[] = [];
  const queued = byKind(() => 0);
  const fates = byKind(() => ({
    delivered: 0,
    deliveredNotVisible: 0,
    cancelled: 0,
    failedBeforeSend: 0,
    failedAfterSend: 0,
  }));
  let tail: Promise<void> = Promise.resolve();
  let pending = 0;
  let isComplete = false;

  // Replies arrive from the host's fibers, where a natively imported plugin would not find its host.
  const inHost = <A>(run: () => A): A => (host ? enterHost(host, run) : run());

  const appendBeforeDeliver: SettlingDispatcher["appendBeforeDeliver"] = (stage, limit) => {
    const timeoutMs = limit?.timeoutMs ?? STAGE_TIMEOUT_MS;
    stages.push((payload, info) => withTimeout(Promise.resolve(stage(payload, info)), timeoutMs, "beforeDeliver"));
  };
  if (options.beforeDeliver) appendBeforeDeliver(options.beforeDeliver, options.beforeDeliverOptions);

  const attempt = async (given: ReplyPayload, info: Info): Promise<ReplyFate> => {
    let hasStarted = false;
    try {
      let payload: ReplyPayload | null = given;
      for (const stage of stages) payload &&= await stage(payload, info);
      if (!payload) {
        await observe("onBeforeDeliverCancelled", () => options.onBeforeDeliverCancelled?.(given, info));
        return "cancelled";
      }
      hasStarted = true;
      return fateOf(await options.deliver(payload, info));
    } catch (error) {
      void observe(`A ${info.kind} reply`, () =>
        options.onError ? options.onError(error, info) : Promise.reject(error),
      );
      return hasStarted && !wasNeverSent(error) ? "failedAfterSend" : "failedBeforeSend";
    }
  };

  const idleIfDone = (): void => {
    if (isComplete && pending === 0) void observe("onIdle", () => options.onIdle?.());
  };

  const enqueue = (kind: ReplyKind, given: ReplyPayload): boolean => {
    const payload = normalizeReply(given, options);
    if (typeof payload === "string") {
      void observe("onSkip", () => options.onSkip?.(given, { kind, reason: payload }));
      return false;
    }
    const pause = kind === "block" && queued.block > 0 ? humanDelayMs(options.humanDelay) : 0;
    queued[kind]++;
    pending++;
    tail = tail.then(async () => {
      if (pause > 0) await sleep(pause);
      fates[kind][await attempt(payload, { kind })]++;
      void observe("onDeliverySettled", () => options.onDeliverySettled?.({ kind }));
      pending--;
      idleIfDone();
    });
    return true;
  };

  const waitForIdle = async (): Promise<ReplyDispatchReceipt> => {
    while (pending > 0) await tail;
    const isUnsure = Object.values(fates).some(({ failedAfterSend }) => failedAfterSend > 0);
    return {
      counts: byKind((kind) => ({ ...fates[kind] })),
      anyVisibleDelivered: isUnsure || Object.values(fates).some(({ delivered }) => delivered > 0),
      ...(isUnsure && { hasPendingDelivery: true }),
    };
  };

  return {
    supportsSettledReceipt: true,
    sendToolResult: (payload) => inHost(() => enqueue("tool", payload)),
    sendBlockReply: (payload) => inHost(() => enqueue("block", payload)),
    sendFinalReply: (payload) => inHost(() => enqueue("final", payload)),
    appendBeforeDeliver,
    waitForIdle,
    getQueuedCounts: () => ({ ...queued }),
    getCancelledCounts: () => byKind((kind) => fates[kind].cancelled),
    getFailedCounts: () => byKind((kind) => fates[kind].failedBeforeSend + fates[kind].failedAfterSend),
    markComplete: () => {
      if (isComplete) return;
      isComplete = true;
      inHost(idleIfDone);
    },
  };
};

export interface ReplyDispatcherWithTypingOptions extends ReplyDispatcherOptions {
  typingCallbacks?: TypingCallbacks;
  onReplyStart?: () => Awaitable<void>;
  /** Typing has started, and is now to end. */
  onCleanup?: () => void;
  onSettled?: () => unknown;
  onFreshSettledDelivery?: () => unknown;
}

export interface ReplyDispatcherWithTypingResult {
  dispatcher: SettlingDispatcher;
  /** To be passed on to the dispatch, which then drives the indicator. */
  replyOptions: ReplyOptions;
  markDispatchIdle: () => void;
  markRunComplete: () => void;
}

export const createReplyDispatcherWithTyping = (
  options: ReplyDispatcherWithTypingOptions,
): ReplyDispatcherWithTypingResult => {
  const {
    typingCallbacks: typing,
    onReplyStart = typing?.onReplyStart,
    onIdle = typing?.onIdle,
    onCleanup = typing?.onCleanup,
  } = options;
  let controller: { markRunComplete(): void; markDispatchIdle(): void } | undefined;
  const markDispatchIdle = (): void => {
    controller?.markDispatchIdle();
    void observe("onIdle", () => onIdle?.());
  };
  const settle = (): Promise<void> => {
    markDispatchIdle();
    return observe("onSettled", () => options.onSettled?.());
  };
  return {
    dispatcher: createReplyDispatcher({ ...options, onIdle: settle }),
    replyOptions: {
      onReplyStart,
      onTypingCleanup: onCleanup,
      onTypingController: (given: typeof controller) => {
        controller = given;
      },
    },
    markDispatchIdle,
    markRunComplete: () => controller?.markRunComplete(),
  };
};

interface Settling {
  dispatcher: ReplyDispatcher;
  onSettled?: () => Awaitable<void>;
}

/** There is no receipt from a dispatcher that the plugin made by hand. */
export const settleReplyDispatcher = async ({
  dispatcher,
  onSettled,
}: Settling): Promise<ReplyDispatchReceipt | undefined> => {
  dispatcher.markComplete();
  try {
    const receipt = await dispatcher.waitForIdle();
    return dispatcher.supportsSettledReceipt ? (receipt as ReplyDispatchReceipt) : undefined;
  } finally {
    await onSettled?.();
  }
};

/** What was queued goes out even if `run` fails. */
export const withReplyDispatcher = async <T>(
  params: Settling & { run: () => Promise<T>; onSettledReceipt?: (receipt: ReplyDispatchReceipt | undefined) => void },
): Promise<T> => {
  try {
    return await params.run();
  } finally {
    const receipt = await settleReplyDispatcher(params);
    params.onSettledReceipt?.(receipt);
  }
};
