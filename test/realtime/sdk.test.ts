import { once } from "node:events";
import { describe, expect, it, vi } from "vitest";
import { createOpenAiCompatibleImageGenerationProvider } from "../../src/adapters/plugin-sdk/image-generation.js";
import { downloadGeneratedVideoAsset } from "../../src/adapters/plugin-sdk/media-generation-runtime.js";
import {
  describeImageWithModel,
  describeOpenAiCompatibleVideo,
  transcribeOpenAiCompatibleAudio,
} from "../../src/adapters/plugin-sdk/media-understanding.js";
import { downloadGeneratedMusicAsset } from "../../src/adapters/plugin-sdk/music-generation.js";
import {
  createStreamingPcmResampler,
  mulawToPcm,
  pcmToMulaw,
  resamplePcm,
} from "../../src/adapters/plugin-sdk/realtime-voice-provider.js";
import { createOpenAiCompatibleSpeechProvider } from "../../src/adapters/plugin-sdk/speech.js";
import { settingsOf } from "../../src/domain/contract/realtime-settings.js";
import { TalkLog } from "../../src/domain/realtime/talk-log.js";
import { serve } from "../sdk/web/support.js";
import { echoTool, inline, refusal, startHost } from "../support/host.js";
import { fc } from "../support/property.js";
import { KEY, socketSession, speechServer } from "./support.js";

describe("the transcription socket", () => {
  const listening = async (more = {}, key = KEY) => {
    const service = await speechServer();
    const [heard, errors]: string[][] = [[], []];
    const callbacks = { onTranscript: (text) => heard.push(text), onError: ({ message }) => errors.push(message) };
    const session = socketSession(async () => service.url, callbacks, key, { reconnectDelayMs: 1, ...more });
    return { ...service, session, heard, errors, say: (text) => session.sendAudio(Buffer.from(text)) };
  };

  it("keeps the newest audio until it is ready, and takes the last words as it closes", async () => {
    const { session, say, heard, errors, seen } = await listening({ maxQueuedBytes: 2 });
    ["a", "b", "c"].forEach(say);
    await session.connect();
    expect(session.isConnected()).toBe(true);
    await Promise.all([session.close(), session.close()]);
    say("late");
    expect([heard, errors, seen.goodbyes, session.isConnected()]).toEqual([["b", "c", "last words"], [], 1, false]);
  });

  it("connects again after a loss, until its attempts are used up", async () => {
    const { session, say, heard, errors, server } = await listening({ maxReconnectAttempts: 1 });
    await session.connect();
    say("hang up");
    await once(server, "connection");
    say("again");
    await vi.waitFor(() => expect(heard).toEqual(["again"]));
    say("hang up");
    await vi.waitFor(() => expect(errors).toEqual(["ears could not be reached again in 1 attempts."]));
    expect(session.isConnected()).toBe(false);
  });

  it.each<any>([
    ["a refusal", {}, "*** is not a key"],
    ["silence", { onMessage() {}, connectTimeoutMs: 50, connectTimeoutMessage: "Too late." }, "Too late."],
    ["a bad address", { url: "?key=wr0ng-k3y" }, "The socket's URL is not a valid ws:// or wss:// URL."],
  ])("fails to connect on %s, once, and masks the key", async (_name, more, message) => {
    const { session, errors, seen } = await listening(more, "wr0ng-k3y");
    await expect(session.connect()).rejects.toThrow(message);
    await Promise.all(seen.closed);
    expect(errors).toEqual([message]);
  });

  it("leaves no socket when it is closed while it connects", async () => {
    const { session, errors, seen } = await listening();
    await Promise.all([session.connect(), session.close()]);
    expect([errors, seen.keys, session.isConnected()]).toEqual([[], [], false]);
  });
});

describe("audio", () => {
  const tone = (hertz: number, rate: number) =>
    Int16Array.from({ length: rate / 10 }, (_, at) => 10_000 * Math.sin((2 * Math.PI * hertz * at) / rate));
  const pcm = (samples: Int16Array) => Buffer.from(samples.buffer);
  const inner = (audio: Buffer) => [...new Int16Array(new Uint8Array(audio).buffer)].slice(50, -50);

  it("keeps a tone through resampling, and takes out one that the new rate cannot hold", () => {
    const expected = inner(pcm(tone(440, 8_000)));
    const errors = inner(resamplePcm(pcm(tone(440, 24_000)), 24_000, 8_000)).map((it, at) =>
      Math.abs(it - expected[at]),
    );
    expect(Math.max(...errors)).toBeLessThan(100);
    expect(Math.max(...inner(resamplePcm(pcm(tone(7_000, 24_000)), 24_000, 8_000)))).toBeLessThan(100);
  });

  it("resamples a stream the same however it is cut", () => {
    const rate = fc.constantFrom(8_000, 24_000, 44_100, 48_000);
    const chunks = fc.array(fc.uint8Array({ maxLength: 90, size: "max" }), { maxLength: 6 });
    fc.assert(
      fc.property(chunks, rate, rate, (given, from, to) => {
        const stream = createStreamingPcmResampler(from, to);
        const parts = [...given.map((chunk) => stream.process(Buffer.from(chunk))), stream.flush()];
        expect(Buffer.concat(parts)).toEqual(resamplePcm(Buffer.concat(given), from, to));
      }),
    );
  });

  it("gives back every mu-law code but the negative zero", () => {
    const codes = Buffer.from(Array.from({ length: 256 }, (_, code) => code).filter((code) => code !== 0x7f));
    expect(pcmToMulaw(mulawToPcm(codes))).toEqual(codes);
  });
});

it("reads a provider's settings under its id before its aliases, unless an alias chose it", () => {
  const provider = { id: "a", aliases: ["b", "c"] };
  const byName = { A: { id: 1, all: "a" }, b: { all: "b", alias: "b" }, c: { all: "c", alias: "c" } };
  expect(settingsOf(provider, byName)).toEqual({ id: 1, all: "a", alias: "b" });
  expect(settingsOf(provider, byName, "c")).toEqual({ id: 1, all: "c", alias: "c" });
});

it("numbers a relay's events without a gap, and puts each inside a turn that has started and not ended", () => {
  const happening = fc.constantFrom<any>(
    { type: "inputAudio", byteLength: 1 },
    { type: "audio", audio: new Uint8Array(1) },
    { type: "transcript", text: "a", final: true },
    { type: "responseDone", status: "cancelled" },
    { type: "responseDone", status: "failed", message: "No." },
    { type: "cancelled", reason: "barge-in" },
  );
  fc.assert(
    fc.property(fc.array(happening), (happenings) => {
      const log = new TalkLog({ sessionId: "s", mode: "realtime" } as any);
      let open: string | undefined;
      for (const [at, { talkEvent }] of (happenings.flatMap((it) => log.record(it, "")) as any[]).entries()) {
        expect(open === undefined).toBe(talkEvent.type === "turn.started");
        open ??= talkEvent.turnId;
        expect(talkEvent).toMatchObject({ seq: at + 1, turnId: open });
        if (/^turn\.(ended|cancelled)/.test(talkEvent.type)) open = undefined;
      }
    }),
  );
});

describe("providers like OpenAI's", () => {
  const request = { allowPrivateNetwork: true };
  const answering = (body: unknown, status = 200, type = "application/json") =>
    serve((_, response) =>
      response.writeHead(status, { "content-type": type }).end(typeof body === "string" ? body : JSON.stringify(body)),
    );
  const media = { buffer: Buffer.from("x"), fileName: "a.aac", apiKey: KEY, defaultModel: "d", request };

  /** Runs `use` as a plugin's code, in a host whose provider `acme` is at `baseUrl`. */
  const inHost = async (baseUrl: string, use: (api: any) => unknown, register = (_api: any) => {}) => {
    const models = [{ id: "eye", input: ["text", "image"] }];
    const config = {
      models: { providers: { acme: { baseUrl, apiKey: KEY, api: "openai-completions", request, models } } },
    };
    const plugin = inline("acme", (api) => {
      register(api);
      api.registerTool(echoTool("use", { execute: async () => ({ content: [], details: await use(api) }) }));
    });
    return (await (await startHost({ plugins: [plugin], config })).tools.invoke("use")).details;
  };

  it("transcribes audio and describes video", async () => {
    const { url: defaultBaseUrl, seen } = await answering({
      text: " said ",
      choices: [{ message: { content: "seen" } }],
    });
    const video = {
      defaultPrompt: "Describe.",
      providerLabel: "Acme",
      auth: { kind: "none", source: "local" },
    } as const;
    expect(await transcribeOpenAiCompatibleAudio({ ...media, defaultBaseUrl, language: "en" })).toEqual({
      text: "said",
      model: "d",
    });
    expect(await describeOpenAiCompatibleVideo({ ...media, ...video, defaultBaseUrl })).toEqual({
      text: "seen",
      model: "d",
    });
    expect(seen.map(({ url, headers }) => [url, headers.authorization])).toEqual([
      ["/audio/transcriptions", `Bearer ${KEY}`],
      ["/chat/completions", undefined],
    ]);
    expect(seen[0].body).toMatch(/name="language"\s+en.*filename="a\.m4a"/s);
    expect(seen[1].body).toContain("data:video/mp4;base64,eA==");
  });

  it("masks a key that the server echoes, and reaches a private address only when allowed to", async () => {
    const { url: defaultBaseUrl, seen } = await answering({ error: { message: `${KEY} is spent` } }, 429);
    const { message } = await refusal(transcribeOpenAiCompatibleAudio({ ...media, defaultBaseUrl }));
    expect(message).toBe("Audio transcription failed (HTTP 429): *** is spent");
    const blocked = await refusal(transcribeOpenAiCompatibleAudio({ ...media, defaultBaseUrl, request: undefined }));
    expect([blocked.name, seen.length]).toEqual(["SsrFBlockedError", 1]);
  });

  it("speaks through api.runtime.tts", async () => {
    const { url, seen } = await answering("sound", 200, "audio/mpeg");
    const provider = createOpenAiCompatibleSpeechProvider({
      ...{ id: "acme", label: "Acme", autoSelectOrder: 1, envKey: "ACME_KEY", defaultBaseUrl: url },
      ...{ models: ["m"], defaultModel: "m", voices: ["v"], defaultVoice: "v" },
      ...{ responseFormats: ["mp3"], defaultResponseFormat: "mp3", voiceCompatibleResponseFormats: [] },
    });
    const overrides = { providerOverrides: { acme: { voiceId: "low", speed: 2 } } };
    const speak = (api) => api.runtime.tts.textToSpeech({ text: "Hello there.", overrides });
    expect(await inHost(url, speak, (api) => api.registerSpeechProvider(provider))).toMatchObject({
      success: true,
      outputFormat: "mp3",
    });
    expect(seen[0]).toMatchObject({ url: "/audio/speech", headers: { authorization: `Bearer ${KEY}` } });
    expect(JSON.parse(seen[0].body)).toEqual({
      model: "m",
      input: "Hello there.",
      voice: "low",
      speed: 2,
      response_format: "mp3",
    });
  });

  it("generates and edits images through api.runtime.imageGeneration", async () => {
    const { url, seen } = await answering({ data: [{ b64_json: "/9j/" }] });
    const provider = createOpenAiCompatibleImageGenerationProvider({
      ...{
        id: "acme",
        label: "Acme",
        defaultModel: "d",
        models: ["d"],
        defaultBaseUrl: url,
        useConfiguredRequest: true,
      },
      capabilities: { generate: {}, edit: { enabled: true, maxInputImages: 1 } },
      response: { sniffMimeType: true },
      buildGenerateRequest: ({ model, count, req }) => ({ kind: "json", body: { model, count, prompt: req.prompt } }),
      buildEditRequest: () => ({ kind: "multipart", form: new FormData() }),
    });
    const draw = async ({ runtime: { imageGeneration } }) => {
      await imageGeneration.generate({
        prompt: "a hat",
        inputImages: [{ buffer: Buffer.from("x"), mimeType: "image/png" }],
      });
      return (await imageGeneration.generate({ prompt: "a crab" })).images.map(({ fileName }) => fileName);
    };
    expect(await inHost(url, draw, (api) => api.registerImageGenerationProvider(provider))).toEqual(["image-1.jpg"]);
    expect(seen.map((it) => it.url)).toEqual(["/images/edits", "/images/generations"]);
    expect(JSON.parse(seen[1].body)).toEqual({ model: "d", count: 1, prompt: "a crab" });
  });

  it("has one of the host's chat models describe an image", async () => {
    const chunk = { choices: [{ index: 0, delta: { content: "A crab." }, finish_reason: "stop" }] };
    const { url, seen } = await answering(
      `data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`,
      200,
      "text/event-stream",
    );
    const look = () =>
      describeImageWithModel({ buffer: Buffer.from("x"), mime: "image/png", provider: "acme", model: "eye" });
    expect(await inHost(url, look)).toEqual({ text: "A crab.", model: "eye" });
    expect(seen[0].body).toContain("data:image/png;base64,eA==");
  });

  it("downloads a track or a video, up to its limit", async () => {
    const { url } = await answering("sound", 200, "application/octet-stream");
    const params = {
      candidate: { url, mimeType: "audio/wav" },
      timeoutMs: 5_000,
      fetchFn: fetch,
      provider: "Acme",
      requestFailedMessage: "No",
    };
    expect(await downloadGeneratedMusicAsset(params)).toMatchObject({
      buffer: Buffer.from("sound"),
      fileName: "track-1.wav",
    });
    await expect(downloadGeneratedMusicAsset({ ...params, maxBytes: 2 })).rejects.toThrow("over the limit");
    const video = { ...params, url, label: "Acme video", defaultTimeoutMs: 5_000 };
    expect(await downloadGeneratedVideoAsset(video)).toMatchObject({
      buffer: Buffer.from("sound"),
      fileName: "video-1.mp4",
    });
    const release = vi.fn(async () => {});
    const fetchResponse = async () => ({ response: await fetch(url), release });
    await expect(downloadGeneratedVideoAsset({ ...video, fetchResponse, maxBytes: 2 })).rejects.toThrow(
      "over the limit",
    );
    expect(release).toHaveBeenCalledOnce();
  });
});
