/** A platform's event, from its raw form to its replies, by the steps of a channel's adapter. */

import type { DispatchResult } from "../../../../domain/contract/channel-host.js";
import type { Awaitable, Open } from "../../../../domain/contract/values.js";
import { observe } from "../replies/dispatcher.js";
import type { TurnAdoptionLifecycle } from "../replies/handover.js";
import type { MessageFacts } from "./build-context.js";
import { type HistoryEntry, recordPendingHistoryEntryWithMedia } from "./history.js";
import { type InboundMediaFacts, toHistoryMediaEntries } from "./media-facts.js";
import {
  type AssembledInboundReply,
  type ChannelInboundTurnPlan,
  type ChannelTurnAdmission,
  type ChannelTurnLogEvent,
  dispatchChannelInboundReply,
  dispatchChannelInboundTurn,
  type InboundReplyDispatchResult,
  type PreparedInboundReply,
  type Preparing,
  type Routed,
  recordingOf,
  runPreparedInboundReply,
} from "./turn.js";

interface NormalizedTurnInput {
  id: string;
  timestamp?: number;
  rawText: string;
  textForAgent?: string;
  textForCommands?: string;
  raw?: unknown;
}

type EventClass = Open<{ kind: string; canStartAgentTurn: boolean }>;

export interface ChannelTurnDroppedHistoryOptions {
  key: string;
  limit: number;
  historyMap: Map<string, HistoryEntry[]>;
  recordOnDrop?: boolean;
  mediaLimit?: number;
  shouldRecord?: () => boolean;
}

type Media = ReadonlyArray<InboundMediaFacts>;

type PreflightFacts = Open<{
  admission?: ChannelTurnAdmission;
  message?: Partial<MessageFacts>;
  media?: Media | (() => Awaitable<Media | null | undefined>);
  history?: ChannelTurnDroppedHistoryOptions;
}>;

type Resolved<Result> =
  ChannelInboundTurnPlan | AssembledInboundReply | PreparedInboundReply<Result> | (Preparing<Result> & Routed);

type Outcome<Result> = InboundReplyDispatchResult<Result | DispatchResult>;

export interface ChannelInboundEventRunnerParams<Raw, Result = DispatchResult> {
  channel: string;
  accountId?: string;
  raw: Raw;
  adapter: {
    ingest: (raw: Raw) => Awaitable<NormalizedTurnInput | null>;
    classify?: (input: NormalizedTurnInput) => Awaitable<EventClass>;
    preflight?: (
      input: NormalizedTurnInput,
      eventClass: EventClass,
    ) => Awaitable<PreflightFacts | ChannelTurnAdmission | null | undefined>;
    resolveTurn: (
      input: NormalizedTurnInput,
      eventClass: EventClass,
      preflight: PreflightFacts,
    ) => Awaitable<Resolved<Result>>;
    /** Called for every turn that was resolved, also one that then failed. */
    onFinalize?: (result: Outcome<Result>) => Awaitable<void>;
  };
  log?: (event: ChannelTurnLogEvent) => void;
  turnAdoptionLifecycle?: TurnAdoptionLifecycle;
}

/** Keeps a dropped message as context for the room's next turn, if the channel has asked for that. */
export const recordDroppedChannelInboundHistory = async (params: {
  input: NormalizedTurnInput;
  preflight: PreflightFacts;
  admission?: ChannelTurnAdmission;
}): Promise<void> => {
  const { input, preflight, admission = preflight.admission } = params;
  const { history, message, media } = preflight;
  if (admission?.kind !== "drop" || !history || !(admission.recordHistory || history.recordOnDrop)) return;
  const body = message?.bodyForAgent ?? message?.body ?? message?.rawBody ?? input.textForAgent ?? input.rawText;
  if (!body.trim()) return;
  const sender = message?.senderLabel ?? message?.envelopeFrom ?? "unknown";
  await recordPendingHistoryEntryWithMedia({
    ...history,
    historyKey: history.key,
    entry: { sender, body, timestamp: input.timestamp, messageId: input.id },
    media: async () => toHistoryMediaEntries(typeof media === "function" ? await media() : media),
  });
};

const runResolved = <Result>(turn: Resolved<Result>): Promise<Outcome<Result>> => {
  if ("runDispatch" in turn)
    return runPreparedInboundReply("routeSessionKey" in turn ? turn : { ...turn, ...recordingOf(turn) });
  return "routeSessionKey" in turn ? dispatchChannelInboundReply(turn) : dispatchChannelInboundTurn(turn);
};

export const runChannelInboundEvent = async <Raw, Result = DispatchResult>(
  params: ChannelInboundEventRunnerParams<Raw, Result>,
): Promise<Outcome<Result>> => {
  const { channel, accountId, adapter, turnAdoptionLifecycle } = params;
  let messageId: string | undefined;
  const log = (
    stage: ChannelTurnLogEvent["stage"],
    event: ChannelTurnLogEvent["event"],
    more?: Partial<ChannelTurnLogEvent>,
  ): void => params.log?.({ channel, accountId, messageId, stage, event, ...more });
  const stop = (stage: ChannelTurnLogEvent["stage"], admission: ChannelTurnAdmission): Outcome<Result> => {
    log(stage, admission.kind === "handled" ? "handled" : "drop", {
      admission: admission.kind,
      reason: admission.reason,
    });
    return { admission, dispatched: false };
  };
  // A kind that is not known here admits nothing.
  const isRefusal = ({ kind }: ChannelTurnAdmission): boolean => kind !== "dispatch" && kind !== "observeOnly";

  log("ingest", "start");
  const input = await adapter.ingest(params.raw);
  if (!input) return stop("ingest", { kind: "drop", reason: "ingest-null" });
  messageId = input.id;
  log("ingest", "done");

  const eventClass = (await adapter.classify?.(input)) ?? { kind: "message", canStartAgentTurn: true };
  if (!eventClass.canStartAgentTurn) return stop("classify", { kind: "handled", reason: `event:${eventClass.kind}` });

  const answer = (await adapter.preflight?.(input, eventClass)) ?? {};
  const preflight: PreflightFacts = "kind" in answer ? { admission: answer as ChannelTurnAdmission } : answer;
  if (preflight.admission && isRefusal(preflight.admission)) {
    await recordDroppedChannelInboundHistory({ input, preflight });
    return stop("preflight", preflight.admission);
  }

  const resolved = await adapter.resolveTurn(input, eventClass, preflight);
  const admission = resolved.admission ?? preflight.admission ?? { kind: "dispatch" };
  if (isRefusal(admission)) return stop("assemble", admission);
  const { ctxPayload } = resolved;
  const routeSessionKey = "routeSessionKey" in resolved ? resolved.routeSessionKey : resolved.route.sessionKey;
  const about = { sessionKey: ctxPayload.SessionKey ?? routeSessionKey, admission: admission.kind };
  log("assemble", "done", about);

  const finalize = async (result: Outcome<Result>): Promise<void> => {
    await adapter.onFinalize?.(result);
    log("finalize", "done", about);
  };
  const turn = {
    ...resolved,
    admission,
    messageId,
    log: params.log,
    ...(turnAdoptionLifecycle && { turnAdoptionLifecycle }),
  };
  const result = await runResolved(turn as Resolved<Result>).catch(async (error) => {
    await observe("onFinalize", () => finalize({ admission, dispatched: false, ctxPayload, routeSessionKey }));
    throw error;
  });
  await finalize(result);
  return result;
};
