/** One admitted message: record its session, dispatch it, and deliver the replies. */

import type { DispatchResult, InboundContext, ReplyOptions } from "../../../../domain/contract/channel-host.js";
import type { Awaitable, Open, OpenClawConfig } from "../../../../domain/contract/values.js";
import { formatErrorMessage } from "../errors/format.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import { type CreateChannelReplyPipelineParams, createChannelReplyPipeline } from "../outbound/pipeline.js";
import { type Delivering, planDelivery } from "../replies/delivery.js";
import { dispatchReplyWithBufferedBlockDispatcher, SCREENS_ITSELF } from "../replies/dispatch.js";
import { observe } from "../replies/dispatcher.js";
import {
  type dispatchReplyFromConfig,
  type GetReplyFromConfig,
  holdingDrain,
  type TurnAdoptionLifecycle,
} from "../replies/handover.js";
import { byKind } from "../replies/results.js";
import { type ChannelBotLoopProtectionFacts, recordChannelBotPairLoopAndCheckSuppression } from "./bot-loops.js";
import { clearHistoryEntriesIfEnabled, type HistoryEntry } from "./history.js";
import { type RecordInboundSessionParams, recordInboundSession, resolveStorePath } from "./sessions.js";

/** With `observeOnly` nothing is sent. */
type Admitted = { kind: "dispatch"; reason?: string } | { kind: "observeOnly"; reason: string };

export type ChannelTurnAdmission =
  Admitted | { kind: "handled"; reason: string } | { kind: "drop"; reason: string; recordHistory?: boolean };

export interface ChannelTurnLogEvent {
  stage: "ingest" | "classify" | "preflight" | "authorize" | "assemble" | "record" | "dispatch" | "finalize";
  event: "start" | "done" | "drop" | "handled" | "error";
  channel: string;
  accountId?: string;
  messageId?: string;
  sessionKey?: string;
  admission?: ChannelTurnAdmission["kind"];
  reason?: string;
  error?: unknown;
}

export type ChannelTurnRecordOptions = Partial<Omit<RecordInboundSessionParams, "ctx" | "storePath">>;

interface Turn {
  channel: string;
  accountId?: string;
  ctxPayload: InboundContext;
  messageId?: string;
  admission?: Admitted;
  record?: ChannelTurnRecordOptions;
  afterRecord?: () => Awaitable<void>;
  /** A room's pending history, which is cleared once the agent has had it. */
  history?: { isGroup?: boolean; historyKey?: string; historyMap?: Map<string, HistoryEntry[]>; limit?: number };
  botLoopProtection?: ChannelBotLoopProtectionFacts;
  log?: (event: ChannelTurnLogEvent) => void;
}

interface Recorded {
  routeSessionKey: string;
  storePath: string;
  recordInboundSession: typeof recordInboundSession;
}

export interface Routed {
  cfg: OpenClawConfig;
  route: Open<{ agentId: string; sessionKey: string }>;
}

export interface Preparing<Result> extends Turn {
  runDispatch: () => Promise<Result>;
  runDispatchLifecycle?: Open<{ onDispatchSkipped: (reason: "botLoopProtection" | "observeOnly") => Awaitable<void> }>;
  observeOnlyDispatchResult?: Result;
  onPreDispatchFailure?: (error: unknown) => Awaitable<void>;
}

interface Replying extends Turn, Delivering {
  cfg: OpenClawConfig;
  /** With this, even if it is empty, the config's prefix and the channel's transform apply. */
  replyPipeline?: Pick<CreateChannelReplyPipelineParams, "typing" | "typingCallbacks" | "transformReplyPayload">;
  replyOptions?: ReplyOptions;
  toolsAllow?: string[];
  replyResolver?: GetReplyFromConfig;
  dispatchReplyFromConfig?: typeof dispatchReplyFromConfig;
  turnAdoptionLifecycle?: TurnAdoptionLifecycle;
}

export type PreparedInboundReply<Result = DispatchResult> = Preparing<Result> & Recorded;

export type AssembledInboundReply = Replying &
  Recorded & {
    agentId: string;
    dispatchReplyWithBufferedBlockDispatcher: typeof dispatchReplyWithBufferedBlockDispatcher;
  };

export type ChannelInboundTurnPlan = Replying & Routed;

export type InboundReplyDispatchResult<Result = DispatchResult> =
  | {
      admission: Admitted;
      dispatched: true;
      ctxPayload: InboundContext;
      routeSessionKey: string;
      dispatchResult: Result;
    }
  | { admission: ChannelTurnAdmission; dispatched: false; ctxPayload?: InboundContext; routeSessionKey?: string };

const nothingSent = (): DispatchResult => ({ queuedFinal: false, counts: byKind(() => 0) });

const recordTurn = async (turn: Turn & Recorded): Promise<void> => {
  const { ctxPayload: ctx, record = {}, storePath } = turn;
  const { sessionKey = ctx.SessionKey ?? turn.routeSessionKey } = record;
  if (record.sessionKey !== undefined && (!sessionKey || sessionKey !== sessionKey.trim())) {
    const message = "record.sessionKey is empty, or has spaces around it. Pass a route's session key, or leave it out.";
    throw Object.assign(new Error(message), { code: "turn_invalid" });
  }
  const log = createSubsystemLogger(turn.channel);
  const { onRecordError = (error) => log.warn(`A session was not recorded: ${formatErrorMessage(error)}`) } = record;
  await turn.recordInboundSession({ ...record, storePath, sessionKey, ctx, onRecordError });
  await turn.afterRecord?.();
};

const clearHistory = ({ history: { isGroup, historyKey, historyMap, limit = 0 } = {} }: Turn): void => {
  if (isGroup && historyKey && historyMap) clearHistoryEntriesIfEnabled({ historyMap, historyKey, limit });
};

const runTurn = async <Result>(turn: PreparedInboundReply<Result>): Promise<InboundReplyDispatchResult<Result>> => {
  const { channel, accountId, ctxPayload, routeSessionKey, admission = { kind: "dispatch" } } = turn;
  const about = { channel, accountId, messageId: turn.messageId, sessionKey: ctxPayload.SessionKey ?? routeSessionKey };
  const step = async <A>(stage: "record" | "dispatch", run: () => Promise<A>): Promise<A> => {
    const log = (event: "start" | "done" | "error", error?: unknown): void =>
      turn.log?.({ ...about, stage, event, admission: admission.kind, error });
    log("start");
    const result = await run().catch((error) => {
      log("error", error);
      throw error;
    });
    log("done");
    return result;
  };

  if (turn.botLoopProtection && recordChannelBotPairLoopAndCheckSuppression(turn.botLoopProtection).suppressed) {
    const reason = "bot-loop-protection";
    turn.log?.({ ...about, stage: "authorize", event: "drop", admission: "drop", reason });
    await turn.runDispatchLifecycle?.onDispatchSkipped("botLoopProtection");
    clearHistory(turn);
    return { admission: { kind: "drop", reason }, dispatched: false, ctxPayload, routeSessionKey };
  }
  return holdingDrain(async () => {
    await step("record", () => recordTurn(turn)).catch(async (error) => {
      await observe("onPreDispatchFailure", () => turn.onPreDispatchFailure?.(error));
      throw error;
    });
    const dispatchResult = await step("dispatch", async () => turn.runDispatch());
    clearHistory(turn);
    return { admission, dispatched: true, ctxPayload, routeSessionKey, dispatchResult };
  });
};

/** The channel has made its own dispatch, which cannot be kept from sending. So a turn that only observes skips it. */
export const runPreparedInboundReply = async <Result = DispatchResult>(
  turn: PreparedInboundReply<Result>,
): Promise<InboundReplyDispatchResult<Result>> => {
  const skip = async (): Promise<Result> => {
    await turn.runDispatchLifecycle?.onDispatchSkipped("observeOnly");
    return turn.observeOnlyDispatchResult ?? (nothingSent() as Result);
  };
  return runTurn(turn.admission?.kind === "observeOnly" ? { ...turn, runDispatch: skip } : turn);
};

const dispatchAndDeliver = async (turn: AssembledInboundReply, routed: boolean): Promise<DispatchResult> => {
  const { cfg, agentId, channel, accountId, replyPipeline, replyOptions: asked, turnAdoptionLifecycle } = turn;
  const { onModelSelected, ...pipeline } = replyPipeline
    ? createChannelReplyPipeline({ ...replyPipeline, cfg, agentId, channel, accountId })
    : { onModelSelected: undefined };
  let runId = asked?.runId;
  const replyOptions: ReplyOptions = {
    ...asked,
    ...(turnAdoptionLifecycle && { turnAdoptionLifecycle }),
    onModelSelected: (selected) => {
      onModelSelected?.(selected);
      asked?.onModelSelected?.(selected);
    },
    onAgentRunStart: (id) => {
      runId = id;
      return asked?.onAgentRunStart?.(id);
    },
  };
  const { toolsAllow, replyResolver, dispatchReplyFromConfig, ctxPayload: ctx } = turn;
  const common = { ctx, cfg, toolsAllow, replyOptions, replyResolver, dispatchReplyFromConfig };
  if (turn.admission?.kind === "observeOnly") {
    const dispatcherOptions = { deliver: () => ({ visibleReplySent: false }), [SCREENS_ITSELF]: () => true };
    await turn.dispatchReplyWithBufferedBlockDispatcher({ ...common, dispatcherOptions });
    return nothingSent();
  }
  const { options, finalized } = planDelivery(turn, { routed, runId: () => runId });
  try {
    return await turn.dispatchReplyWithBufferedBlockDispatcher({
      ...common,
      dispatcherOptions: { ...pipeline, ...options },
    });
  } finally {
    await finalized();
  }
};

export const dispatchChannelInboundReply = (turn: AssembledInboundReply): Promise<InboundReplyDispatchResult> =>
  runTurn({ ...turn, runDispatch: () => dispatchAndDeliver(turn, false) });

/** What a turn that has only a route leaves to the host. */
export const recordingOf = ({ cfg, route }: Routed): Recorded => ({
  routeSessionKey: route.sessionKey,
  storePath: resolveStorePath(cfg.session?.store, { agentId: route.agentId }),
  recordInboundSession,
});

export const dispatchChannelInboundTurn = async (plan: ChannelInboundTurnPlan): Promise<InboundReplyDispatchResult> => {
  const turn = { ...plan, ...recordingOf(plan), agentId: plan.route.agentId, dispatchReplyWithBufferedBlockDispatcher };
  return runTurn({ ...turn, runDispatch: () => dispatchAndDeliver(turn, true) });
};
