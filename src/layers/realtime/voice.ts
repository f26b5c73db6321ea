import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type { Choice } from "../../domain/capabilities/family.js";
import type {
  RealtimeVoiceBridgeCallbacks,
  RealtimeVoiceProviderPlugin,
  RealtimeVoiceToolResultOptions,
} from "../../domain/contract/realtime.js";
import { VOICE_FORMATS } from "../../domain/contract/realtime-settings.js";
import { isText } from "../../domain/data.js";
import { jsonCopy } from "../../domain/gateway/methods.js";
import { invalid, sessionClosed, unsupported } from "../../domain/realtime/errors.js";
import type { VoiceEvent } from "../../domain/realtime/events.js";
import type { Setup } from "../../domain/realtime/families.js";
import { MAX_OUTSTANDING } from "../../domain/realtime/limits.js";
import { shapes, type VoiceOptions } from "../../domain/realtime/requests.js";
import { func, object, oneOf, optional, string, text, where } from "../../domain/shape.js";
import type { VoiceSession } from "../../services/capabilities/realtime.js";
import type { Providers } from "../../services/plugins/providers.js";
import type { Line } from "./line.js";
import { valid } from "./switchboard.js";

/** What the provider waits for from the caller. */
interface Outstanding {
  readonly calls: Set<string>;
  /** Only the marks that came with an acknowledgement of their own. */
  readonly marks: Map<string, () => void>;
}

const bytes = where((given) => given instanceof Uint8Array, "must be bytes");

const outcome = object({ status: oneOf("completed", "cancelled", "failed", "incomplete") });

const callbacksFor = (line: Line<VoiceEvent>, { calls, marks }: Outstanding): RealtimeVoiceBridgeCallbacks => ({
  onReady: () => line.emit({ type: "ready" }),
  onAudio: line.hear({ audio: bytes }, (audio) => ({ type: "audio", audio: line.frameOf(audio) })),
  onClearAudio: (reason) => line.emit({ type: "clear", ...(isText(reason) && { reason }) }),
  onMark: line.hear({ markName: text, acknowledge: optional(func) }, (markName, acknowledge?) => {
    if (acknowledge) marks.set(markName, acknowledge);
    // A caller need not acknowledge marks at all.
    for (const oldest of marks.keys()) if (marks.size <= MAX_OUTSTANDING || !marks.delete(oldest)) break;
    return { type: "mark", markName };
  }),
  onTranscript: line.hear({ role: oneOf("user", "assistant"), text: string }, (role, said, final) => ({
    type: "transcript",
    role,
    text: said,
    final: Boolean(final),
  })),
  onToolCall: line.hear({ call: object({ callId: text, name: text }) }, ({ itemId, callId, name, args }) => {
    if (calls.add(callId).size > MAX_OUTSTANDING) throw new Error(`Over ${MAX_OUTSTANDING} tool calls have no result.`);
    return { type: "toolCall", itemId: isText(itemId) ? itemId : callId, callId, name, args: jsonCopy(args) };
  }),
  onResponseDone: line.hear({ outcome }, ({ status, responseId, message }) => ({
    type: "responseDone",
    status,
    ...(isText(responseId) && { responseId }),
    ...(isText(message) && { message: line.cleaned(message) }),
  })),
  onError: line.fail,
  onClose: (reason) => (reason === "error" ? line.fail(new Error("Its connection was lost.")) : line.end()),
});

export const connectVoice =
  (providers: Providers["Type"], options: VoiceOptions) =>
  async (choice: Choice<RealtimeVoiceProviderPlugin, Setup>, line: Line<VoiceEvent>): Promise<VoiceSession> => {
    const { provider, owner, config, timeoutMs } = choice;
    const { providerConfig } = choice.setup;
    const { agentId, language, tools = [], encoding = "pcm16" } = options;
    const { inputAudioFormats: formats, supportsBargeIn } = provider.capabilities ?? {};
    if (formats?.length && !formats.some((format) => format.encoding === encoding))
      throw new Error(`It takes no ${encoding} audio.`);

    const outstanding: Outstanding = { calls: new Set(), marks: new Map() };
    const { calls, marks } = outstanding;
    const bridge = provider.createBridge({
      cfg: config,
      agentId,
      providerConfig,
      audioFormat: { ...VOICE_FORMATS[encoding] },
      instructions:
        [options.instructions, config.talk?.realtime?.instructions].filter(isText).join("\n\n") || undefined,
      language,
      autoRespondToAudio: true,
      interruptResponseOnInputAudio: true,
      tools: [...tools],
      ...callbacksFor(line, outstanding),
    });
    line.release = () => bridge.close({ disposition: "abort" });
    await bridge.connect();

    const cannot = (what: string) => unsupported(`${provider.id} cannot ${what}.`);

    const submitToolResult = Effect.fnUntraced(function* (
      callId: string,
      given: unknown,
      how: RealtimeVoiceToolResultOptions = {},
    ) {
      yield* valid(shapes.resultOptions, "options", how);
      const result = yield* Either.try({ try: () => jsonCopy(given), catch: () => invalid("result must be JSON.") });
      if (!line.isOpen) return yield* sessionClosed(line.id);
      if (!calls.has(callId)) return yield* invalid(`No tool call "${callId}" waits for a result.`);
      if (how.willContinue && bridge.supportsToolResultContinuation !== true)
        return yield* cannot("take more than one result for a call");
      if (how.suppressResponse && bridge.supportsToolResultSuppression === false)
        return yield* cannot("take a result without speaking of it");
      const final = !how.willContinue;
      // Taken first, so that two results at once do not both get through.
      if (final) calls.delete(callId);
      yield* providers
        .call(owner, { what: "Taking a tool's result", timeoutMs }, () => bridge.submitToolResult(callId, result, how))
        .pipe(
          Effect.catchTag("ProviderFault", ({ message }) => line.blame(message)),
          Effect.tapError(() => Effect.sync(() => calls.add(callId))),
        );
      line.emit({ type: "toolResult", callId, result, final });
    });

    return {
      ...line.session,
      audio: { encoding, sampleRateHz: VOICE_FORMATS[encoding].sampleRateHz },
      model: [providerConfig.model, provider.defaultModel].find(isText),
      voice: [providerConfig.voice].find(isText),
      sendAudio: (audio, timestampMs) =>
        valid(shapes.audio, "audio", audio).pipe(
          Effect.zipRight(valid(shapes.timestampMs, "timestampMs", timestampMs)),
          Effect.zipRight(
            line.write(() => {
              if (timestampMs !== undefined) bridge.setMediaTimestamp(timestampMs);
              return bridge.sendAudio(line.frameOf(audio));
            }),
          ),
        ),
      sendText: (said) =>
        Effect.zipRight(
          valid(shapes.text, "text", said),
          bridge.sendUserMessage ? line.write(() => bridge.sendUserMessage?.(said)) : cannot("take text"),
        ),
      submitToolResult,
      acknowledgeMark: (markName) =>
        Effect.zipRight(
          valid(text, "markName", markName),
          line.write(() => {
            const acknowledge = marks.get(markName);
            marks.delete(markName);
            return acknowledge ? acknowledge() : bridge.acknowledgeMark(markName);
          }),
        ),
      interrupt:
        bridge.handleBargeIn && supportsBargeIn !== false && bridge.outputAudioMode !== "continuous"
          ? line.write(() => bridge.handleBargeIn?.({ audioPlaybackActive: true }))
          : Effect.fail(cannot("be interrupted, except by speech")),
    };
  };
