import * as Effect from "effect/Effect";
import { bytesUpTo, checked, mediaLimit } from "../../domain/capabilities/answers.js";
import { badInput, CapabilityError } from "../../domain/capabilities/attempts.js";
import { wishesFor } from "../../domain/capabilities/choice.js";
import {
  DEFAULT_MAX_TEXT_LENGTH,
  preparedSpeech,
  speech,
  speechAttempts,
  speechSettings,
} from "../../domain/capabilities/families/speech.js";
import { channelNamed, channelsIn } from "../../domain/channels/registry.js";
import type { SpeechParams, TtsResult } from "../../domain/contract/capabilities.js";
import { getIn } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { func, listOf, number, object, optional, type Shape, string, text } from "../../domain/shape.js";
import type { CapabilityWork } from "../../services/capabilities/capabilities.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { askIn, type Parts } from "./parts.js";

/** For each of a provider's ways to speak, what its answer must hold. */
const ANSWERS = {
  synthesize: (limit) => ({ audioBuffer: bytesUpTo(limit), fileExtension: optional(string) }),
  synthesizeTelephony: (limit) => ({ audioBuffer: bytesUpTo(limit), sampleRate: number }),
  streamSynthesize: () => ({ audioStream: object(), release: optional(func) }),
} satisfies Record<string, (limit: number) => Record<string, Shape>>;

const SPEAKER = { channel: optional(string), overrides: optional(object({ provider: optional(text) })) };

/** As on OpenClaw, a plugin is told of a failure in the answer. */
const softly = (work: Effect.Effect<TtsResult, Problem>): Effect.Effect<TtsResult> =>
  Effect.catchAll(work, (problem) =>
    Effect.succeed({
      success: false,
      error: `${problem.message} ${problem.fix}`,
      ...speechAttempts((problem instanceof CapabilityError && problem.attempts) || []),
    }),
  );

export const makeSpeech = Effect.fnUntraced(function* ({ engine, files, config, clock }: Parts) {
  const plugins = yield* Plugins;

  const targetOf = ({ channel }: SpeechParams): "audio-file" | "voice-note" => {
    const plugin = channel && channelNamed(channelsIn(plugins.current().registry), channel)?.plugin;
    const wanted = getIn(plugin, ["capabilities", "tts", "voice", "synthesisTarget"]);
    return wanted === "voice-note" ? wanted : "audio-file";
  };

  const say = Effect.fnUntraced(function* (member: keyof typeof ANSWERS, params: SpeechParams) {
    const ask = yield* askIn(params, { text, ...SPEAKER });
    const { maxTextLength = DEFAULT_MAX_TEXT_LENGTH } = speechSettings(params.cfg ?? config.current(), params);
    if (params.text.length > maxTextLength) {
      const message = `The text has ${params.text.length} characters, and the limit is ${maxTextLength}.`;
      return yield* badInput(message, "Shorten it, or raise tts.maxTextLength.");
    }
    const target = targetOf(params);
    const began = clock.unsafeCurrentTimeMillis();
    const { value, choice, attempts } = yield* engine.run(
      speech(params, member),
      { ...ask, once: params.disableFallback },
      async ({ provider, setup: { providerConfig, ...persona }, config: cfg, timeoutMs }, signal) => {
        const providerOverrides = params.overrides?.providerOverrides?.[provider.id];
        const use = member === "synthesizeTelephony" ? "telephony" : target;
        const request = { text: params.text, cfg, providerConfig, providerOverrides, target: use, timeoutMs, signal };
        const changes = await provider.prepareSynthesis?.({ ...request, ...persona });
        const answer = await provider[member]({
          ...request,
          text: changes?.text ?? request.text,
          providerConfig: { ...providerConfig, ...changes?.providerConfig },
          providerOverrides: changes?.providerOverrides
            ? { ...providerOverrides, ...changes.providerOverrides }
            : providerOverrides,
        });
        return checked(object(ANSWERS[member](mediaLimit(cfg, "audio"))), answer);
      },
    );
    const result: TtsResult = {
      ...value,
      success: true,
      provider: choice.provider.id,
      ...(choice.setup.persona && { persona: choice.setup.persona.id }),
      target,
      latencyMs: clock.unsafeCurrentTimeMillis() - began,
      ...speechAttempts(attempts, choice.provider.id),
    };
    return result;
  });

  const speak: CapabilityWork["speak"] = Effect.fnUntraced(function* (params) {
    const { audioBuffer: buffer, ...result } = yield* say("synthesize", params);
    const fileName = `voice.${result.fileExtension?.replace(/^\./, "") ?? "audio"}`;
    const { path } = yield* files.save({ buffer, fileName }, "tool-speech-synthesis");
    return {
      ...result,
      audioPath: path,
      audioAsVoice: result.target === "voice-note" && result.voiceCompatible === true,
    };
  });

  const convert: CapabilityWork["convert"] = Effect.fnUntraced(function* ({
    provider: named,
    modelId,
    voiceId,
    ...params
  }) {
    if (!(named ?? modelId ?? voiceId)) return yield* speak(params);
    const { id } = (yield* engine.first(speech(params), { only: wishesFor(named)[0] })).provider;
    // Providers differ in the names that they read.
    const chosen = { ...(modelId && { model: modelId, modelId }), ...(voiceId && { voice: voiceId, voiceId }) };
    return yield* speak({
      ...params,
      overrides: { provider: id, providerOverrides: { [id]: chosen } },
      disableFallback: true,
    });
  });

  const tts: CapabilityWork["tts"] = {
    prepareTtsRequest: (params) =>
      Effect.map(askIn(params, { text: string }), (ask) =>
        preparedSpeech(ask.config ?? config.current(), params.override, params.text),
      ),
    textToSpeech: (params) => softly(speak(params)),
    textToSpeechStream: (params) => softly(say("streamSynthesize", params)),
    textToSpeechTelephony: (params) => softly(say("synthesizeTelephony", params)),
    listVoices: Effect.fnUntraced(function* (params) {
      const ask = yield* askIn(params, { provider: optional(text), apiKey: optional(text) });
      const { apiKey, baseUrl } = params;
      const { value } = yield* engine.run(
        speech({ agentId: params.agentId, apiKey }),
        { ...ask, only: wishesFor(params.provider)[0], once: true },
        async ({ provider, setup: { providerConfig }, config: cfg, timeoutMs }) => {
          const voices = provider.listVoices
            ? await provider.listVoices({ cfg, providerConfig, apiKey, baseUrl, timeoutMs })
            : (provider.voices ?? []).map((id: string) => ({ id }));
          return checked(listOf(object({ id: text })), voices);
        },
      );
      return value;
    }),
  };

  return { synthesize: (params: SpeechParams) => say("synthesize", params), speak, convert, tts };
});
