import * as Effect from "effect/Effect";
import { isWorthSending } from "../../domain/chat/coalescing.js";
import type { ChatResult } from "../../domain/chat/message.js";
import { type ChatEvent, lastChatEvent, maskedResult, shownMessage } from "../../domain/chat/wire.js";
import { ALL_IS_WELL } from "../../domain/cron/heartbeat.js";
import { mapStrings } from "../../domain/data.js";
import type { Audience } from "../../domain/gateway/events.js";
import { jsonCopy } from "../../domain/gateway/methods.js";
import { type AgentEvent, endsRun } from "../../domain/turns/events.js";
import { SILENCE } from "../../domain/turns/turn.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";
import { Reporter } from "../../services/host/reporter.js";
import { AgentEvents } from "../../services/turns/agent-events.js";

/** The least time between two deltas of one answer. */
const INTERVAL_MS = 50;

/** Runs that are not the host's own may never end. Past this many, the oldest is forgotten. */
const MAX_RUNS = 20_000;

const READERS: Audience = { scope: "operator.read" };
const APPROVERS: Audience = { scope: "operator.approvals" };

const AUDIENCES = new Map<string, Audience>([
  ["tool", { ...READERS, caps: ["tool-events"] }],
  ["approval", APPROVERS],
]);

/** A model's answer or reasoning, as far as it has come and as far as it has been sent. */
interface Stream {
  latest: AgentEvent;
  /** How long its text was when it was last looked at, and what has been sent of it, masked. */
  readLength: number;
  sent: string;
  /** Set while it must not be sent again. */
  isResting: boolean;
}

interface RunState {
  seq: number;
  hasSpoken: boolean;
  /** The latest answer and the latest reasoning. */
  readonly streams: Map<string, Stream>;
}

const SILENT_WORDS = [SILENCE, ALL_IS_WELL];

const isSilent = (text = ""): boolean => SILENT_WORDS.includes(text.trim());

const isDelta = ({ stream, data }: AgentEvent): boolean =>
  (stream === "assistant" || stream === "thinking") && typeof data.text === "string" && typeof data.delta === "string";

export type RelayNeeds = AgentEvents | GatewayEvents | Reporter;

/** Tells a gateway's clients of runs, in `agent` and `chat` events. It gives the way to tell of a run's result. */
export const makeRelay: Effect.Effect<(result: ChatResult) => void, never, RelayNeeds> = Effect.gen(function* () {
  const clients = yield* GatewayEvents;
  const { maskKnown, redact } = yield* Reporter;
  const clock = yield* Effect.clock;
  const runs = new Map<string, RunState>();

  const tellChat = (payload: ChatEvent, audience = READERS): void =>
    clients.publish({ event: "chat", payload, ...audience });

  /** A secret may be split over deltas, so what could be the start of one is held back while the text `mayGrow`. */
  const flush = (run: RunState, stream: Stream, mayGrow: boolean): void => {
    const { runId, sessionKey, agentId, seq, ts, data } = stream.latest;
    const isSent = stream.readLength === data.text.length && (mayGrow || stream.sent === data.text);
    if (isSent || isSilent(data.text)) return;
    stream.readLength = data.text.length;
    const text = maskKnown(data.text, mayGrow);
    if (stream.sent.startsWith(text)) return;
    // What was sent may hold a secret that has become known since.
    const delta = text.startsWith(stream.sent) ? text.slice(stream.sent.length) : text;
    const replace = run.hasSpoken && delta.length === text.length;
    stream.sent = text;
    clients.publish({ event: "agent", payload: { ...stream.latest, data: { text, delta } }, ...READERS });
    if (stream.latest.stream !== "assistant") return;
    run.hasSpoken = true;
    const message = shownMessage(text, ts);
    tellChat({
      runId,
      sessionKey,
      agentId,
      seq,
      state: "delta",
      deltaText: delta,
      message,
      ...(replace && { replace }),
    });
  };

  const offer = (run: RunState, stream: Stream): void => {
    const { text } = stream.latest.data;
    const isCurrent = run.streams.get(stream.latest.stream) === stream;
    if (!isCurrent || stream.isResting || !isWorthSending(stream.readLength, text.length)) return;
    // It may yet turn out to be a word for saying nothing.
    if (SILENT_WORDS.some((word) => word.startsWith(text.trim()))) return;
    flush(run, stream, true);
    stream.isResting = true;
    const wake = Effect.sync(() => {
      stream.isResting = false;
      offer(run, stream);
    });
    Effect.runFork(Effect.withClock(Effect.delay(wake, INTERVAL_MS), clock));
  };

  const onDelta = (run: RunState, event: AgentEvent): void => {
    const { text, delta } = event.data;
    let stream = run.streams.get(event.stream);
    for (const other of run.streams.values()) if (other !== stream) flush(run, other, true);
    if (!stream || text.length === delta.length) {
      if (stream) flush(run, stream, false);
      stream = { latest: event, readLength: 0, sent: "", isResting: false };
      run.streams.set(event.stream, stream);
    }
    stream.latest = event;
    offer(run, stream);
  };

  /** A tool may give anything, and a client must not be cut off for it. */
  const shown = ({ data }: AgentEvent): unknown => {
    try {
      return mapStrings(jsonCopy(data), redact);
    } catch {
      return { phase: data.phase, name: data.name, toolCallId: data.toolCallId, isError: data.isError };
    }
  };

  const onOther = (run: RunState, event: AgentEvent): void => {
    const endsAnswer = endsRun(event) || (event.stream === "tool" && event.data.phase === "start");
    for (const stream of run.streams.values()) flush(run, stream, !endsAnswer);
    const audience = AUDIENCES.get(event.stream) ?? READERS;
    if (!clients.hasAudience(audience)) return;
    clients.publish({ event: "agent", payload: { ...event, data: shown(event) }, ...audience });
    const { sessionKey, agentId, ts, data } = event;
    if (event.stream !== "approval" || typeof data.approvalId !== "string") return;
    // A message of its own, for clients that show only the chat.
    const message = shownMessage(String(data.text), ts);
    tellChat({ runId: data.approvalId, sessionKey, agentId, seq: 1, state: "final", message }, APPROVERS);
  };

  (yield* AgentEvents).subscribe((event) => {
    const known = runs.get(event.runId);
    if (!known && !clients.hasAudience(READERS) && !clients.hasAudience(APPROVERS)) return;
    const run = known ?? { seq: 0, hasSpoken: false, streams: new Map() };
    runs.set(event.runId, run);
    if (runs.size > MAX_RUNS) runs.delete(runs.keys().next().value ?? "");
    run.seq = event.seq;
    if (isDelta(event)) onDelta(run, event);
    else onOther(run, event);
    if (endsRun(event)) run.streams.clear();
  });

  return (result) => {
    const seq = runs.get(result.runId)?.seq ?? 1;
    runs.delete(result.runId);
    if (!clients.hasAudience(READERS)) return;
    const payloads = result.payloads.filter(({ text }) => !isSilent(text));
    tellChat(lastChatEvent(maskedResult({ ...result, payloads }, { maskKnown, redact }), seq));
  };
});
