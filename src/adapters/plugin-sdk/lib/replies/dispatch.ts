/** The dispatch entries that run outgoing hooks, and wait until the replies are out. */

import type {
  DispatchResult,
  InboundContext,
  Outgoing,
  ReplyDispatcher,
  ReplyKind,
  ReplyOptions,
} from "../../../../domain/contract/channel-host.js";
import type { Awaitable, OpenClawConfig, ReplyPayload } from "../../../../domain/contract/values.js";
import { definedFields } from "../../../../domain/data.js";
import { finalizeInboundContext } from "../inbound/finalize.js";
import { MAX_TIMER_TIMEOUT_MS } from "../timing/delays.js";
import {
  createReplyDispatcher,
  createReplyDispatcherWithTyping,
  observe,
  type ReplyDispatchBeforeDeliver,
  type ReplyDispatcherOptions,
  type ReplyDispatcherWithTypingOptions,
  withReplyDispatcher,
} from "./dispatcher.js";
import { type DispatchFromConfigParams, dispatchReplyFromConfig, holdingDrain } from "./handover.js";
import type { ReplyDispatchReceipt } from "./results.js";
import { outgoingOf, screenMessage, screenPayload } from "./screens.js";

/** Among a dispatcher's options: which replies `deliver` takes through the hooks itself. */
export const SCREENS_ITSELF = Symbol.for("chela.replies.screensItself");

/** On a dispatcher: the hooks for its latest message. One that serves many messages still runs each hook once. */
const SCREEN = Symbol.for("chela.replies.screen");

type Screen = (payload: ReplyPayload, kind: ReplyKind, going: Outgoing) => Awaitable<ReplyPayload | null>;

interface Common extends Omit<DispatchFromConfigParams, "dispatcher"> {
  toolsAllow?: string[];
  dispatchReplyFromConfig?: typeof dispatchReplyFromConfig;
}

type Dispatching = Common & { dispatcher: ReplyDispatcher; onSettled?: () => Awaitable<void> };

const setScreen = (
  dispatcher: ReplyDispatcher & { [SCREEN]?: ReplyDispatchBeforeDeliver },
  screen: ReplyDispatchBeforeDeliver,
): void => {
  const stage: ReplyDispatchBeforeDeliver = (payload, info) => (dispatcher[SCREEN] ?? screen)(payload, info);
  // The host gives each handler a deadline of its own.
  if (!dispatcher[SCREEN]) dispatcher.appendBeforeDeliver?.(stage, { timeoutMs: MAX_TIMER_TIMEOUT_MS });
  dispatcher[SCREEN] = screen;
};

const dispatchScreened = async (params: Dispatching, screen: Screen): Promise<DispatchResult> => {
  const { cfg, dispatcher, replyResolver, toolsAllow, replyOptions: asked, onSettled } = params;
  const ctx = finalizeInboundContext(params.ctx);
  let runId = asked?.runId;
  setScreen(dispatcher, (payload, { kind }) => screen(payload, kind, outgoingOf(ctx, runId)));
  const replyOptions: ReplyOptions = {
    ...asked,
    ...(toolsAllow && { toolsAllow }),
    onAgentRunStart: (id) => {
      runId = id;
      return asked?.onAgentRunStart?.(id);
    },
  };
  let settledReceipt: ReplyDispatchReceipt | undefined;
  const result = await withReplyDispatcher({
    dispatcher,
    run: () =>
      (params.dispatchReplyFromConfig ?? dispatchReplyFromConfig)({
        ctx,
        cfg,
        dispatcher,
        replyOptions,
        replyResolver,
      }),
    onSettled,
    onSettledReceipt: (receipt) => {
      settledReceipt = receipt;
    },
  });
  return settledReceipt ? { ...result, settledReceipt } : result;
};

/** The dispatcher is the channel's, and so is `message_sending`. */
export const dispatchInboundMessage = (
  params: Dispatching & { outboundHooks?: "enabled" | "disabled" },
): Promise<DispatchResult> =>
  dispatchScreened(params, params.outboundHooks === "disabled" ? (payload) => payload : screenPayload);

type Screening = { [SCREENS_ITSELF]?: (kind: ReplyKind) => boolean };

/** A channel that has a `beforeDeliver` of its own runs `message_sending` there. */
const screenFor =
  (options: ReplyDispatcherOptions & Screening): Screen =>
  async (given, kind, going) => {
    if (options[SCREENS_ITSELF]?.(kind)) return given;
    const payload = await screenPayload(given, kind, going);
    return payload && !options.beforeDeliver ? screenMessage(payload, going) : payload;
  };

export const dispatchReplyWithDispatcher = async (
  params: Common & { dispatcherOptions: ReplyDispatcherOptions },
): Promise<DispatchResult> =>
  dispatchScreened(
    { ...params, dispatcher: createReplyDispatcher(params.dispatcherOptions) },
    screenFor(params.dispatcherOptions),
  );

export type BufferedDispatchParams = Common & { dispatcherOptions: ReplyDispatcherWithTypingOptions & Screening };

export const dispatchReplyWithBufferedBlockDispatcher = async (
  params: BufferedDispatchParams,
): Promise<DispatchResult> => {
  const { onSettled, onFreshSettledDelivery, ...options } = params.dispatcherOptions;
  const { dispatcher, replyOptions, markRunComplete, markDispatchIdle } = createReplyDispatcherWithTyping(options);
  return holdingDrain(async () => {
    try {
      const joined = { ...params.replyOptions, ...definedFields(replyOptions) };
      return await dispatchScreened(
        { ...params, dispatcher, replyOptions: joined },
        screenFor(params.dispatcherOptions),
      );
    } finally {
      await observe("onSettled", () => onSettled?.());
      await observe("onFreshSettledDelivery", () => onFreshSettledDelivery?.());
      markRunComplete();
      markDispatchIdle();
    }
  });
};

export const dispatchReplyFromConfigWithSettledDispatcher = (
  params: Omit<DispatchFromConfigParams, "ctx"> & { ctxPayload: InboundContext; onSettled: () => Awaitable<void> },
): Promise<DispatchResult> =>
  withReplyDispatcher({ ...params, run: () => dispatchReplyFromConfig({ ...params, ctx: params.ctxPayload }) });

/** Gives the final replies to the caller. Blocks and tools' results go to `onBlockReply` and `onToolResult`. */
export const getReplyFromConfig = async (
  ctx: InboundContext,
  options: ReplyOptions = {},
  cfg: OpenClawConfig = {},
): Promise<ReplyPayload | ReplyPayload[] | undefined> => {
  const finals: ReplyPayload[] = [];
  const keep = (payload: ReplyPayload): number => finals.push(payload);
  const takers = { tool: options.onToolResult, block: options.onBlockReply ?? keep, final: keep };
  const dispatcher = createReplyDispatcher({ deliver: (payload, { kind }) => takers[kind]?.(payload) });
  await withReplyDispatcher({
    dispatcher,
    run: () => dispatchReplyFromConfig({ ctx, cfg, dispatcher, replyOptions: options }),
  });
  return finals.length > 1 ? finals : finals[0];
};
