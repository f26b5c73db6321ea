import * as fc from "effect/FastCheck";
import { compare } from "./compare.js";

const one = (...values) => fc.constantFrom(...values);
const some = (fields) => fc.record(fields, { requiredKeys: [] });
const args = (...each) => fc.tuple(...each);
const numbers = fc.oneof(one(0, -0.5, 1.7, 2 ** 32 - 1, 2 ** 32, Number.NaN), fc.integer({ min: -3, max: 3 }));
const bytes = fc.uint8Array({ maxLength: 40 });
const types = one(
  undefined,
  "",
  " ",
  "image/jpeg",
  "IMAGE/JPG; a",
  "image/svg+xml",
  " image/png ",
  "image/",
  "foo",
  "a/b/c",
);
const base64 = one("AAAA", "/9j/", "iVBORw0KGgo=", "AA A", "!", "", undefined);
const naming = { defaultMimeType: one("image/webp", " "), fileNamePrefix: one("p"), sniffMimeType: fc.boolean() };
const format = one(
  { encoding: "pcm16", sampleRateHz: 24_000, channels: 1 },
  { encoding: "g711_ulaw", sampleRateHz: 8_000, channels: 1 },
);
const onBuffer = (exported, given, ...rest) => exported(Buffer.from(given), ...rest);

for (const name of [
  "normalizeLanguageCode",
  "normalizeApplyTextNormalization",
  "normalizeTtsAutoMode",
  "normalizeSpeechProviderId",
])
  compare("speech-core", name, args(one(undefined, "", " ", " EN ", "en-US", "e1", " AUTO", "on", "Always", "tagged")));
compare("speech-core", "normalizeSeed", args(fc.option(numbers)));
compare("speech-core", "requireInRange", args(numbers, one(0, -1), one(1, 2), one("x")));
compare("speech-core", "resolveSpeechProviderApiKey", fc.array(one(undefined, " ", " a ", "b")));
compare(
  "speech-core",
  "parseSpeechDirectiveNumberOverride",
  args(
    fc.record({
      ctx: fc.record({
        value: one("1.5", " 1", "0", "9", "1x", "", "1e0"),
        policy: some({ allowVoiceSettings: fc.boolean() }),
        currentOverrides: one(undefined, { a: 1 }),
      }),
      range: some({ min: one(0), max: one(1.5), minExclusive: fc.boolean(), maxExclusive: fc.boolean() }),
      mergeCurrentOverrides: fc.boolean(),
    }),
  ),
  (parse, params) => parse({ ...params, overrideKey: "speed", warning: (value) => `bad ${value}` }),
);

const tts = some({
  tts: some({ auto: one("off", "always"), providers: some({ x: some({ a: one(1, 2), b: one([1], [2]) }) }) }),
});
compare(
  "speech-settings",
  "resolveEffectiveTtsConfig",
  args(
    args(tts, tts, tts, tts, tts).map(([root, agent, channel, Acc, usual]) => ({
      ...root,
      agents: { entries: { b: agent } },
      channels: { c: { ...channel, accounts: { Acc, default: usual } } },
    })),
    fc.oneof(
      one(undefined, "B"),
      some({ agentId: one("b", "z"), channelId: one("C", "d"), accountId: one("acc", "z") }),
    ),
  ),
);
compare(
  "speech",
  "createOpenAiCompatibleSpeechProvider",
  args(
    one(undefined, { kind: "canonical", aliases: ["https://old.test/"], allowCustom: true }, { kind: "canonical" }),
    some({
      apiKey: one(" k", ""),
      baseUrl: one("https://old.test", "https://own.test//"),
      model: one("a"),
      modelId: one("b"),
      voice: one("c"),
      voiceId: one("d"),
      speed: one(2, "2"),
      responseFormat: one("OPUS", "wav"),
    }),
    fc.record({
      key: one("voice", "voice_id", "acme_model", "acmevoice", "speed"),
      value: one("v"),
      policy: some({ allowVoice: fc.boolean(), allowModelId: fc.boolean() }),
    }),
  ),
  (create, baseUrlPolicy, acme, token) => {
    const defaults = {
      defaultModel: "m",
      defaultVoice: "v",
      defaultBaseUrl: "https://acme.test/v1",
      envKey: "ACME_KEY",
    };
    const lists = { models: [], voices: [], responseFormats: ["mp3", "opus"] };
    const provider = create({ id: "acme", label: "Acme", baseUrlPolicy, ...defaults, ...lists });
    const providerConfig = provider.resolveConfig({ rawConfig: { providers: { acme } } });
    const overrides = provider.resolveTalkOverrides({ params: acme });
    return [providerConfig, overrides, provider.isConfigured({ providerConfig }), provider.parseDirectiveToken(token)];
  },
);

compare("image-generation", "imageFileExtensionForMimeType", args(types, one(undefined, "bin")));
compare("image-generation", "resolveInlineImageJsonResponseMaxBytes", args(one(0, 1, 2.5, 4), fc.nat(10_000)));
compare(
  "image-generation",
  "sniffImageMimeType",
  args(
    one("ffd8ff", "89504e47", "89504e470d0a1a0a", "524946460000000057454250", "474946383961", ""),
    one(undefined, "image/x"),
  ),
  (sniff, hex, fallback) => sniff(Buffer.from(hex, "hex"), fallback),
);
compare(
  "image-generation",
  "parseImageDataUrl",
  args(
    args(one("data:", "DATA:", " data:"), types, one("", ";a=b"), one(";base64,", ","), base64).map((parts) =>
      parts.join(""),
    ),
  ),
);
compare(
  "image-generation",
  "toImageDataUrl",
  args(bytes, some({ mimeType: types, defaultMimeType: types })),
  (make, given, rest) => make({ buffer: Buffer.from(given), ...rest }),
);
compare(
  "image-generation",
  "parseOpenAiCompatibleImageResponse",
  args(
    fc.oneof(
      one(null, {}, { data: 1 }, { data: [1] }),
      fc.record({
        data: fc.array(some({ b64_json: base64, mime_type: types, revised_prompt: one(" r ", 1) }), { maxLength: 3 }),
      }),
    ),
    some({ ...naming, malformedResponseError: one("bad") }),
  ),
);
compare(
  "image-generation",
  "imageSourceUploadFileName",
  args(
    args(some({ mimeType: types, fileName: one(" a.x ", "") }), some(naming)).map(([image, rest]) => ({
      image,
      index: 1,
      ...rest,
    })),
  ),
);
compare(
  "image-generation-core",
  "parseImageGenerationModelRef",
  args(one(undefined, " A / b/c ", "a/", "/b", "a", "a/b")),
);

const file = fc.oneof(one(" u ", "", 1, []), some({ url: one("v", " "), content_type: types, file_name: one("f") }));
compare(
  "music-generation",
  "extractGeneratedMusicFileCandidates",
  args(some({ audio: file, audio_file: file, x: file }), one(undefined, ["x"])),
);
compare(
  "music-generation",
  "generatedMusicAssetFromBase64",
  args(
    fc.record({
      base64,
      mimeType: one("audio/wav", "audio/mpeg", "x"),
      index: one(undefined, 2),
      fileName: one(undefined, "f"),
    }),
  ),
);
compare(
  "media-generation-runtime",
  "resolveGeneratedMediaMaxBytes",
  args(
    some({ agents: some({ defaults: some({ mediaMaxMb: one(1.5, 0.1, 0, -1, "2") }) }) }),
    one("image", "audio", "video"),
  ),
);
compare(
  "media-generation-runtime",
  "downloadGeneratedVideoAsset",
  args(
    one("video/webm", "text/html", "application/octet-stream", undefined),
    one(0, 3),
    some({ maxBytes: one(2, 3), index: one(1), metadata: one({ a: 1 }), validateBinaryResponse: fc.boolean() }),
  ),
  (download, type, size, params) =>
    download({
      ...{
        url: "https://video.test",
        label: "L",
        provider: "p",
        requestFailedMessage: "F",
        defaultTimeoutMs: 5_000,
        ...params,
      },
      fetchFn: async () => new Response(new Uint8Array(size), { headers: type ? { "content-type": type } : {} }),
    }),
);
const sources = fc.option(fc.array(some({ url: one(" u ", "") })), { nil: undefined });
compare("video-generation", "resolveVideoGenerationReferenceUrls", args(sources, sources));

const said = one(" a ", " ", undefined);
compare(
  "media-understanding",
  "coerceOpenAiCompatibleVideoText",
  args(
    some({
      choices: fc.array(
        some({ message: some({ content: fc.oneof(said, fc.array(some({ text: said }))), reasoning_content: said }) }),
      ),
    }),
  ),
);

const voice = "realtime-voice-provider";
compare(voice, "pcmToMulaw", args(bytes), onBuffer);
compare(voice, "mulawToPcm", args(bytes), onBuffer);
compare(
  voice,
  "isRealtimeVoiceAudioAudible",
  args(fc.array(one(0, 0, 15, 16, 253, 254, 255), { maxLength: 4 }), format),
  onBuffer,
);
compare(voice, "realtimeVoiceAudioDurationMs", args(format, fc.nat(9_999)), (measure, ...given) =>
  measure(...given).toFixed(9),
);
compare(voice, "toOpenAICompatibleRealtimeAudioFormat", args(format));
// The filters differ, so only the lengths are compared.
const rates = one(8_000, 16_000, 24_000, 44_100);
compare(voice, "resamplePcm", args(bytes, rates, rates), (...given) => onBuffer(...(given as [any, any])).length);
compare(
  voice,
  "normalizeRealtimeVoiceResponseOutcome",
  args(
    fc.record({
      providerLabel: one("P"),
      responseId: said,
      response: some({
        id: said,
        status: one("completed", "cancelled", "failed", "incomplete", "odd"),
        status_details: some({ reason: one("r"), error: some({ code: one("c"), message: said, type: one("t") }) }),
      }),
    }),
  ),
);
compare(
  voice,
  "createRealtimeVoiceAudioQueue",
  args(one("drop-oldest", "reject-newest"), fc.array(one(0, 5, 400_000, 2_000_000, "dequeue"))),
  (create, overflow, steps) => {
    const queue = create(overflow);
    const told = steps.map((step) =>
      step === "dequeue" ? queue.dequeue()?.length : queue.enqueue(Buffer.alloc(step)),
    );
    return [told, queue.drain().map(({ length }) => length)];
  },
);
compare(
  voice,
  "createRealtimeVoiceOutputActivityTracker",
  args(
    fc.array(
      args(
        one("markStreamOpened", "markStreamEnding", "markPlaybackStarted", "markAudio", "reset"),
        some({ audioMs: one(0, 20, 5_000), sinkAudioBytes: one(-1, 4) }),
      ),
    ),
  ),
  (create, steps) => {
    let now = 0;
    const tracker = create({ now: () => now });
    return steps.map(([method, delta]) => {
      now += 10;
      tracker[method](delta);
      return [
        tracker.snapshot(),
        tracker.isActive(),
        tracker.isInterruptible(),
        tracker.playbackWatchdogDelayMs({ marginMs: 5 }),
      ];
    });
  },
);

const names = one("a b-c", "", " Open  Claw! ", "é ü'x 1", "A,b", "!", "molty");
for (const name of [
  "realtimeVoiceActivationNameWordCount",
  "normalizeRealtimeVoiceActivationName",
  "normalizeRealtimeVoiceActivationNamePrefix",
  "isSupportedRealtimeVoiceActivationName",
  "normalizeSupportedRealtimeVoiceActivationName",
])
  compare("realtime-voice-activation", name, args(names, one(undefined, 1, 3)));
compare("realtime-voice-activation", "sortRealtimeVoiceActivationNames", args(fc.array(names)));
compare(
  "realtime-voice-activation",
  "matchRealtimeVoiceActivationName",
  args(
    one(
      "Hey, Molty: stand up",
      "molty",
      "ok open claw, stand",
      "stand up, molty?",
      "stand up molty",
      "stand molty up",
      "hi molty stand",
    ),
    one(["open claw", "molty"], ["other"]),
  ),
);
