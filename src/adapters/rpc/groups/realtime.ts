import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import type { TranscriptUtterance } from "../../../domain/contract/realtime.js";
import { recordOf, Strings, section, wholeNumber } from "../../../domain/decode.js";
import type { ProviderGroup, ProviderInfo } from "../../../domain/realtime/catalog.js";
import { TALK_TTL_MS } from "../../../domain/realtime/limits.js";
import type { TalkContext } from "../../../domain/realtime/talk-log.js";
import { operation, shaped } from "../operation.js";

const { optional, Struct, Literal } = Schema;

const scope = "operator.talk";

const Name = Schema.String.pipe(Schema.pattern(/\S/), Schema.maxLength(512));
const sessionId = Name;
const Ok = Struct({ ok: Literal(true) });
const Group = shaped<ProviderGroup>();

const fromSource = {
  providerId: Name,
  /** The provider's own keys, such as `channelId` or `meetingUrl`. */
  source: optional(recordOf(Schema.String)),
  title: optional(Schema.String),
};

export type TalkSession = TalkContext & {
  readonly audio: {
    readonly inputEncoding: string;
    readonly inputSampleRateHz: number;
    readonly outputEncoding?: string;
    readonly outputSampleRateHz?: number;
  };
  readonly model?: string;
  readonly voice?: string;
  /** In seconds. */
  readonly expiresAt: number;
};

/** `talk.*` is OpenClaw's. Its protocol cannot start a capture, so those of `transcripts.*` here are Chela's own. */
export const RealtimeOperations = RpcGroup.make(
  operation("talk.catalog", {
    scope: "operator.read",
    payload: section({ provider: Schema.String, model: Schema.String }),
    success: Struct({
      modes: Strings,
      transports: Strings,
      brains: Strings,
      speech: Group,
      transcription: Group,
      realtime: Group,
    }),
  }),
  operation("talk.session.create", {
    scope,
    payload: section({
      mode: Literal("realtime", "transcription", "stt-tts"),
      transport: Literal("gateway-relay", "webrtc", "provider-websocket", "managed-room"),
      brain: Literal("agent-consult", "none", "direct-tools"),
      sessionKey: Name,
      provider: Name,
      model: Name,
      voice: Name,
      language: Name,
      vadThreshold: Schema.Number,
      silenceDurationMs: Schema.Number,
      prefixPaddingMs: Schema.Number,
      reasoningEffort: Name,
      ttlMs: wholeNumber(1_000, TALK_TTL_MS),
      // What the client can do. A relay asks nothing special of it.
      capabilities: Strings,
    }),
    success: shaped<TalkSession>(),
  }),
  operation("talk.session.appendAudio", {
    scope,
    payload: Struct({ sessionId, audioBase64: Schema.String, timestamp: optional(Schema.Number) }),
    success: Ok,
  }),
  operation("talk.session.acknowledgeMark", { scope, payload: Struct({ sessionId, markName: Name }), success: Ok }),
  operation("talk.session.cancelOutput", {
    scope,
    payload: Struct({ sessionId, turnId: optional(Name), reason: optional(Name) }),
    success: Struct({ ...Ok.fields, status: Literal("applied", "stale", "idle"), turnId: optional(Schema.String) }),
  }),
  operation("talk.session.submitToolResult", {
    scope,
    payload: Struct({
      sessionId,
      callId: Name,
      result: Schema.Unknown,
      options: optional(section({ suppressResponse: Schema.Boolean, willContinue: Schema.Boolean })),
    }),
    success: Ok,
  }),
  operation("talk.session.close", { scope, skipsAdmission: true, payload: Struct({ sessionId }), success: Ok }),
  operation("talk.client.toolCall", {
    // It starts a turn, with the agent's tools.
    scope: "operator.write",
    payload: Struct({
      sessionKey: Name,
      callId: Name,
      name: Name,
      args: optional(Schema.Unknown),
      relaySessionId: optional(sessionId),
      voiceSessionId: optional(sessionId),
    }),
    success: Struct({
      runId: Schema.String,
      idempotencyKey: Schema.String,
      agentId: Schema.String,
      agentSessionKey: Schema.String,
    }),
  }),
  operation("transcripts.sources", {
    scope: "operator.read",
    payload: Struct({}),
    success: Struct({ providers: Schema.Array(shaped<ProviderInfo>()) }),
  }),
  operation("transcripts.start", {
    scope: "operator.write",
    payload: Struct(fromSource),
    success: Struct({ sessionId: Schema.String, provider: Schema.String }),
  }),
  operation("transcripts.stop", {
    scope: "operator.write",
    skipsAdmission: true,
    payload: Struct({ sessionId }),
    success: Ok,
  }),
  operation("transcripts.import", {
    scope: "operator.write",
    payload: Struct({ ...fromSource, text: Schema.String, speakerLabel: optional(Schema.String) }),
    success: Struct({ utterances: Schema.Array(shaped<TranscriptUtterance>()) }),
  }),
);
