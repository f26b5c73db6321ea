import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type * as Scope from "effect/Scope";
import { resolveSession } from "../../../../domain/config/agents.js";
import { formatIssues, getIn } from "../../../../domain/data.js";
import { requestError } from "../../../../domain/gateway/methods.js";
import type { ProviderGroup } from "../../../../domain/realtime/catalog.js";
import { CONSULT_INSTRUCTIONS, CONSULT_TOOL, consultMessage } from "../../../../domain/realtime/consult.js";
import { invalid, unsupported } from "../../../../domain/realtime/errors.js";
import { TALK_TTL_MS } from "../../../../domain/realtime/limits.js";
import { type Happening, type TalkContext, TalkLog } from "../../../../domain/realtime/talk-log.js";
import {
  Realtime,
  type RealtimeFailure,
  type TranscriptionSession,
  type VoiceSession,
} from "../../../../services/capabilities/realtime.js";
import { GatewayEvents } from "../../../../services/gateway/gateway-events.js";
import { LocalGateway } from "../../../../services/gateway/local-gateway.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import type { RealtimeOperations } from "../../groups/realtime.js";
import type { Handlers } from "../../handler.js";
import { refusal } from "../../refusals.js";
import { makeRelays, withStatus } from "./relays.js";

type All = Handlers<typeof RealtimeOperations>;

type TalkHandlers = Pick<All, Extract<keyof All, `talk.${string}`>>;

interface Talk {
  readonly session: TranscriptionSession | VoiceSession;
  readonly context: TalkContext;
  readonly log: TalkLog;
  readonly tell: (happening: Happening) => void;
}

const transport = "gateway-relay";
const transports = [transport];

/** The modes that are served, with their brains. The first is the default. */
const BRAINS = { realtime: ["agent-consult", "none"], transcription: ["none"] } as const;

const OK = { ok: true } as const;

const NOT_BASE64 = /[^\w+/=-]|=[^=]/;

const inMode = (mode: keyof typeof BRAINS, group: ProviderGroup): ProviderGroup => ({
  ...group,
  providers: group.providers.map((provider) => ({ ...provider, modes: [mode], transports, brains: BRAINS[mode] })),
});

export const talkHandlers: Effect.Effect<TalkHandlers, never, GatewayEvents | HostConfig | LocalGateway | Realtime> =
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const events = yield* GatewayEvents;
    const gateway = yield* LocalGateway;
    const realtime = yield* Realtime;
    const clock = yield* Effect.clock;
    const relays = makeRelays<Happening, Talk>(events);

    const sessionOf = (sessionKey = "") => {
      const agentId = /^\s*agent:/i.test(sessionKey) ? undefined : config.settings.talk?.agentId;
      const resolved = resolveSession(config.roster, { sessionKey, agentId });
      return Either.mapLeft(resolved, (issue) => invalid(`${formatIssues([issue])}.`));
    };

    const talkOf = (connId: string, session: Talk["session"], kind: Pick<TalkContext, "mode" | "brain">): Talk => {
      const context = { sessionId: session.id, provider: session.provider, transport, ...kind } as const;
      const log = new TalkLog(context);
      const connIds = new Set([connId]);
      const tell = (happening: Happening): void => {
        for (const payload of log.record(happening, new Date(clock.unsafeCurrentTimeMillis()).toISOString()))
          events.publish({ event: "talk.event", payload, connIds });
      };
      // A voice provider says so itself.
      if (kind.mode === "transcription") tell({ type: "ready" });
      return { session, context, log, tell };
    };

    const voiceOf = (connId: string, sessionId: string) =>
      Effect.flatMap(relays.find(connId, sessionId), ({ session, ...talk }) =>
        "interrupt" in session
          ? Effect.succeed({ ...talk, session })
          : unsupported("A transcription session only takes audio.", 'Use the mode "realtime".'),
      );

    return {
      "talk.catalog": () =>
        Effect.map(realtime.catalog, ({ transcription, voice }) => ({
          modes: Object.keys(BRAINS),
          transports,
          brains: BRAINS.realtime,
          speech: { ready: false, providers: [] },
          transcription: inMode("transcription", transcription),
          realtime: inMode("realtime", voice),
        })),

      "talk.session.create": Effect.fnUntraced(function* (params, { connId }) {
        const { mode = "realtime", ttlMs = TALK_TTL_MS, provider, model, language, voice } = params;
        const brain = mode === "stt-tts" ? undefined : BRAINS[mode].find((it) => it === (params.brain ?? it));
        if (mode === "stt-tts" || !brain || (params.transport ?? transport) !== transport) {
          const fix = `Use the transport "${transport}", with the mode "realtime", or "transcription" and no brain.`;
          return yield* unsupported("That mode, transport and brain are not served together.", fix);
        }
        const { vadThreshold, silenceDurationMs, prefixPaddingMs, reasoningEffort } = params;
        const providerConfig = { vadThreshold, silenceDurationMs, prefixPaddingMs, reasoningEffort };
        const options = { provider, model, language, providerConfig };
        const consulting = brain === "agent-consult" && { instructions: CONSULT_INSTRUCTIONS, tools: [CONSULT_TOOL] };
        const opening: Effect.Effect<Talk["session"], RealtimeFailure, Scope.Scope> =
          mode === "transcription"
            ? realtime.transcribe(options)
            : Effect.flatMap(sessionOf(params.sessionKey), ({ agentId }) =>
                realtime.converse({ ...options, voice, agentId, ...consulting }),
              );
        const relayed = Effect.map(opening, (opened) => talkOf(connId, opened, { mode, brain }));
        const { session, context, log } = yield* relays.open(connId, relayed, ttlMs);
        const { encoding, sampleRateHz } = session.audio;
        const audio = { inputEncoding: encoding, inputSampleRateHz: sampleRateHz };
        const expiresAt = Math.floor((clock.unsafeCurrentTimeMillis() + ttlMs) / 1000);
        const made = { ...context, [log.idKey]: session.id, audio, expiresAt };
        if (!("interrupt" in session)) return made;
        const both = { ...audio, outputEncoding: encoding, outputSampleRateHz: sampleRateHz };
        return { ...made, voiceSessionId: session.id, audio: both, model: session.model, voice: session.voice };
      }),

      "talk.session.appendAudio": Effect.fnUntraced(function* ({ sessionId, audioBase64, timestamp }, { connId }) {
        const { session, tell } = yield* relays.find(connId, sessionId);
        if (audioBase64 === "" || NOT_BASE64.test(audioBase64)) return yield* invalid("audioBase64 must be base64.");
        const audio = Buffer.from(audioBase64, "base64");
        yield* withStatus(session.sendAudio(audio, timestamp));
        tell({ type: "inputAudio", byteLength: audio.length });
        return OK;
      }),

      "talk.session.acknowledgeMark": Effect.fnUntraced(function* ({ sessionId, markName }, { connId }) {
        yield* withStatus((yield* voiceOf(connId, sessionId)).session.acknowledgeMark(markName));
        return OK;
      }),

      "talk.session.cancelOutput": Effect.fnUntraced(function* ({ sessionId, reason, ...asked }, { connId }) {
        const { session, log, tell } = yield* voiceOf(connId, sessionId);
        const { turnId } = log;
        if (!turnId) return { ...OK, status: "idle" as const };
        if ((asked.turnId ?? turnId) !== turnId) return { ...OK, status: "stale" as const };
        yield* withStatus(session.interrupt);
        tell({ type: "cancelled", reason: reason ?? "output-cancelled" });
        return { ...OK, status: "applied" as const, turnId };
      }),

      "talk.session.submitToolResult": Effect.fnUntraced(function* ({ sessionId, callId, result, options }, client) {
        const { session } = yield* voiceOf(client.connId, sessionId);
        yield* withStatus(session.submitToolResult(callId, result, options));
        return OK;
      }),

      "talk.session.close": ({ sessionId }, { connId }) => Effect.as(relays.close(connId, sessionId), OK),

      "talk.client.toolCall": Effect.fnUntraced(function* ({ callId, name, args, ...asked }, client) {
        const { agentId, sessionKey } = yield* sessionOf(asked.sessionKey);
        const sessionId = asked.relaySessionId ?? asked.voiceSessionId;
        if (sessionId) yield* voiceOf(client.connId, sessionId);
        const call = gateway.current();
        if (name !== CONSULT_TOOL.name || !call)
          return yield* unsupported(`Only ${CONSULT_TOOL.name} is run, by a gateway.`, "Answer the call yourself.");
        const message = consultMessage(args);
        if (!message) return yield* invalid("args.question must be a string that is not blank.");
        const idempotencyKey = `talk-${sessionId ?? client.connId}-${callId}`;
        // A model wrote the question, so it is never taken for a command.
        const params = { sessionKey, message, idempotencyKey, suppressCommandInterpretation: true };
        const answer = yield* call({ client, request: { id: idempotencyKey, method: "chat.send", params } });
        if (!answer.ok) {
          const problem = { code: "method_failed", message: requestError(answer).message, fix: "Try again." } as const;
          return yield* refusal("UNAVAILABLE", problem);
        }
        return {
          runId: String(getIn(answer.payload, ["runId"])),
          idempotencyKey,
          agentId,
          agentSessionKey: sessionKey,
        };
      }),
    };
  });
