import * as Encoding from "effect/Encoding";
import type { Problem } from "../diagnostics/diagnostic.js";
import type { TranscriptionEvent, VoiceEvent } from "./events.js";

export interface TalkContext {
  readonly sessionId: string;
  readonly mode: "realtime" | "transcription";
  readonly transport: "gateway-relay";
  readonly brain: "agent-consult" | "none";
  readonly provider: string;
}

/** What a client is told of: the provider's events, and what the relay itself does. */
export type Happening =
  | TranscriptionEvent
  | VoiceEvent
  | { readonly type: "inputAudio"; readonly byteLength: number }
  | { readonly type: "cancelled"; readonly reason: string }
  | { readonly type: "ended"; readonly problem?: Problem | undefined };

/** Each payload says it twice: in the relay's own words, and as a `talkEvent`, which is the same in every mode. */
type Entry = readonly [relay: object, type: string, payload: unknown, more?: object];

const FINAL = { final: true };

/** Turns one session's happenings into the payloads of `talk.event`. It numbers them, and knows which turn is open. */
export class TalkLog {
  private seq = 0;
  private turns = 0;
  private open: string | undefined;
  /** The client has cancelled an answer, and the provider has yet to say that it is over. */
  private isCancelling = false;

  constructor(private readonly context: TalkContext) {}

  get turnId(): string | undefined {
    return this.open;
  }

  /** The key under which older clients look for the session's id. */
  get idKey(): string {
    return this.isVoice ? "relaySessionId" : "transcriptionSessionId";
  }

  private get isVoice(): boolean {
    return this.context.mode === "realtime";
  }

  record(happening: Happening, timestamp: string): ReadonlyArray<object> {
    return this.entriesOf(happening).map(([relay, type, payload, more]) => {
      const seq = ++this.seq;
      const { sessionId } = this.context;
      const talkEvent = { ...this.context, id: `${sessionId}:${seq}`, type, seq, timestamp, ...more, payload };
      return { [this.idKey]: sessionId, ...relay, talkEvent };
    });
  }

  /** A turn begins with the first thing that happens in it. */
  private inTurn(...entries: ReadonlyArray<Entry>): ReadonlyArray<Entry> {
    const start = this.isVoice ? { type: "inputAudio", byteLength: 0 } : { type: "speechStart" };
    const all: ReadonlyArray<Entry> = this.open ? entries : [[start, "turn.started", {}], ...entries];
    this.open ??= `turn-${++this.turns}`;
    return all.map(([relay, type, payload, more]) => [relay, type, payload, { turnId: this.open, ...more }]);
  }

  private endingTurn(...entries: ReadonlyArray<Entry>): ReadonlyArray<Entry> {
    const all = this.inTurn(...entries);
    this.open = undefined;
    return all;
  }

  private entriesOf(it: Happening): ReadonlyArray<Entry> {
    switch (it.type) {
      case "ready":
        return [[it, "session.ready", null]];
      case "speechStart":
        return this.inTurn();
      case "inputAudio":
        return this.inTurn([it, "input.audio.delta", { byteLength: it.byteLength }]);
      case "transcript":
        return this.ofTranscript(it);
      case "audio": {
        const relay = { type: "audio", audioBase64: Encoding.encodeBase64(it.audio) };
        return this.inTurn([relay, "output.audio.delta", { byteLength: it.audio.length }]);
      }
      case "mark":
        return this.inTurn([it, "output.audio.done", { markName: it.markName }, FINAL]);
      case "clear":
        return this.inTurn([it, "output.audio.done", { reason: it.reason ?? "clear" }, FINAL]);
      case "toolCall":
        return this.inTurn([
          it,
          "tool.call",
          { name: it.name, args: it.args },
          { callId: it.callId, itemId: it.itemId },
        ]);
      case "toolResult": {
        const { callId, result, final } = it;
        return this.inTurn([{ type: "toolResult", callId }, "tool.result", { result }, { callId, final }]);
      }
      case "responseDone": {
        const { responseId, status, message } = it;
        const type = status === "cancelled" ? "turn.cancelled" : "turn.ended";
        const isTold = !this.open || (this.isCancelling && status === "cancelled");
        this.isCancelling = false;
        if (isTold && message === undefined) return [];
        return this.endingTurn([{ type: "audioDone", responseId }, type, { reason: status, message }, FINAL]);
      }
      case "cancelled":
        this.isCancelling = true;
        return this.endingTurn([{ type: "clear" }, "turn.cancelled", { reason: it.reason }, FINAL]);
      case "ended": {
        const reason = it.problem ? "error" : "completed";
        const closed: Entry = [{ type: "close", reason }, "session.closed", { reason }, FINAL];
        if (!it.problem) return [closed];
        const { code, message, fix } = it.problem;
        return [[{ type: "error", code, message, fix }, "session.error", { code, message }, FINAL], closed];
      }
    }
  }

  private ofTranscript(it: Extract<Happening, { type: "transcript" }>): ReadonlyArray<Entry> {
    const { text, final } = it;
    const stage = final ? "done" : "delta";
    if ("role" in it) {
      return it.role === "user"
        ? this.inTurn([it, `transcript.${stage}`, { role: it.role, text }, { final }])
        : this.inTurn([it, `output.text.${stage}`, { text }, { final }]);
    }
    if (!final) return this.inTurn([{ type: "partial", text }, "transcript.delta", { text }]);
    return this.endingTurn([it, "transcript.done", { text }, FINAL], [{ ...it, text: "" }, "turn.ended", {}, FINAL]);
  }
}
