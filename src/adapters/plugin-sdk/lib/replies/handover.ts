/** The one place where a message passes from a channel to the host. */

import type {
  DispatchResult,
  InboundContext,
  ReplyDispatcher,
  ReplyOptions,
} from "../../../../domain/contract/channel-host.js";
import type { Awaitable, Open, OpenClawConfig, ReplyPayload } from "../../../../domain/contract/values.js";
import { findHost } from "../host.js";
import { finalizeInboundContext } from "../inbound/finalize.js";
import { requireHost } from "../require-host.js";
import { observe } from "./dispatcher.js";
import { RUN_OUTCOME } from "./results.js";
import { createTypingController } from "./typing-controller.js";

export type GetReplyFromConfig = (
  ctx: InboundContext,
  options?: ReplyOptions,
  cfg?: OpenClawConfig,
) => Awaitable<ReplyPayload | ReplyPayload[] | undefined>;

export interface DispatchFromConfigParams {
  ctx: InboundContext;
  /** Read for typing alone. The host answers by the config that it is running on. */
  cfg: OpenClawConfig;
  dispatcher: ReplyDispatcher;
  replyOptions?: ReplyOptions;
  /** Answers in the host's place, so no inbound hook, command or model is reached. */
  replyResolver?: GetReplyFromConfig;
}

/** How a channel's queue of messages learns that one of them is now the host's. */
export type TurnAdoptionLifecycle = Open<{
  onAdopted: () => Awaitable<void>;
  onAbandoned?: () => void;
  onSettled?: () => void;
  abortSignal?: AbortSignal;
}>;

/** A shutdown or a reload waits for `work`. One that has begun refuses it, unless the plugin is busy already. */
export const holdingDrain = <A>(work: () => Promise<A>): Promise<A> => findHost()?.detach(work) ?? work();

const askResolver = async (resolve: GetReplyFromConfig, params: DispatchFromConfigParams): Promise<DispatchResult> => {
  const { ctx, cfg, dispatcher, replyOptions } = params;
  const streaming = {
    onBlockReply: (payload: ReplyPayload) => void dispatcher.sendBlockReply(payload),
    onToolResult: (payload: ReplyPayload) => void dispatcher.sendToolResult(payload),
  };
  const answer = await resolve(ctx, { ...replyOptions, ...streaming }, cfg);
  const taken = [answer ?? []].flat().map((payload) => dispatcher.sendFinalReply(payload));
  return { queuedFinal: taken.includes(true), counts: dispatcher.getQueuedCounts() };
};

/** The code that reads pictures is loaded only for a message that has media. */
const askHost = async ({ ctx, dispatcher, replyOptions = {} }: DispatchFromConfigParams): Promise<DispatchResult> => {
  const { channels } = requireHost("dispatchReplyFromConfig");
  const needsImages = ctx.media?.length > 0 && !replyOptions.images?.length;
  const images = needsImages ? await (await import("../media/inbound-images.js")).readInboundImages(ctx) : [];
  return channels.dispatch({
    ctx,
    dispatcher,
    replyOptions: images.length > 0 ? { ...replyOptions, images } : replyOptions,
  });
};

/** The host says when it has adopted a message. One that it never took is abandoned, and its queue may try again. */
const adopting = async (
  options: ReplyOptions,
  run: (options: ReplyOptions) => Promise<DispatchResult>,
): Promise<DispatchResult> => {
  const lifecycle: TurnAdoptionLifecycle | undefined = options.turnAdoptionLifecycle;
  if (!lifecycle) return run(options);
  let adoption: Promise<void> | undefined;
  const onAdopted = (): Promise<void> => {
    adoption ??= observe("onAdopted", () => lifecycle.onAdopted());
    return adoption;
  };
  const abortSignal = AbortSignal.any([options.abortSignal, lifecycle.abortSignal].filter((signal) => !!signal));
  try {
    lifecycle.abortSignal?.throwIfAborted();
    const result = await run({ ...options, abortSignal, turnAdoptionLifecycle: { ...lifecycle, onAdopted } });
    await onAdopted();
    return result;
  } finally {
    await (adoption ?? observe("onAbandoned", () => lifecycle.onAbandoned?.()));
    await observe("onSettled", () => lifecycle.onSettled?.());
  }
};

/**
 * Settles when the replies are queued. It runs no outgoing hook, since the plugins that call it run those themselves.
 * The host's drain is held, and typing goes on, until the replies are out.
 */
export const dispatchReplyFromConfig = async (params: DispatchFromConfigParams): Promise<DispatchResult> => {
  const { cfg = {}, dispatcher, replyResolver, replyOptions: asked = {} } = params;
  const ctx = finalizeInboundContext(params.ctx);
  const typing = createTypingController(cfg, ctx, asked);
  asked.onTypingController?.(typing);
  let outcome: string | undefined;
  const own: ReplyOptions = {
    onReplyStart: typing.onReplyStart,
    onAgentRunTerminalOutcome: (ended) => {
      outcome = ended;
      asked.onAgentRunTerminalOutcome?.(ended);
    },
  };
  const ask = (replyOptions: ReplyOptions): Promise<DispatchResult> =>
    replyResolver ? askResolver(replyResolver, { ...params, replyOptions }) : askHost({ ...params, replyOptions });

  return holdingDrain(async () => {
    try {
      const result = await adopting({ ...asked, ...own }, ask);
      return outcome ? { ...result, [RUN_OUTCOME]: outcome } : result;
    } finally {
      typing.markRunComplete();
      void observe("waitForIdle", () => holdingDrain(async () => dispatcher.waitForIdle()).finally(typing.cleanup));
    }
  });
};
