import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { describe, expect, it, vi } from "vitest";
import {
  getRealtimeTranscriptionProvider,
  listRealtimeTranscriptionProviders,
} from "../../src/adapters/plugin-sdk/realtime-transcription.js";
import {
  createRealtimeVoiceBridgeSession,
  resolveConfiguredRealtimeVoiceProvider,
} from "../../src/adapters/plugin-sdk/realtime-voice.js";
import { nodeHost, Realtime } from "../../src/adapters/presets/effect.js";
import { createClient } from "../../src/adapters/rpc/client/promise.js";
import { connect, gateway, signal, TOKEN } from "../protocol/support.js";
import { echoTool, hostOptions, inline, refusal, startHost } from "../support/host.js";
import { hostWith } from "../support/kit.js";
import { ears, KEY, keyed, mouth, offering, read, room, speechServer } from "./support.js";

const bytes = (text: string) => new TextEncoder().encode(text);
const final = (text: string) => ({ type: "transcript", text, final: true });
const source = { providerId: "room", channelId: "7" };

describe("transcription", () => {
  it("streams a socket's partial and final transcripts to an Effect application, until its scope ends", async () => {
    const { url, seen } = await speechServer();
    const { options } = hostOptions({ plugins: [offering({ hear: [ears(url)] })], config: keyed() });
    const program = Effect.gen(function* () {
      const [session, heard] = yield* Effect.scoped(
        Effect.gen(function* () {
          const session = yield* (yield* Realtime).transcribe();
          yield* session.sendAudio(bytes("hello"));
          return [session, yield* Stream.runCollect(Stream.take(session.events, 2))] as const;
        }),
      );
      expect([...heard]).toEqual([{ type: "transcript", text: "he", final: false }, final("hello")]);
      expect([...(yield* Stream.runCollect(session.events))]).toEqual([final("last words")]);
      expect((yield* Effect.flip(session.sendAudio(bytes("late")))).code).toBe("realtime_session_closed");
    });
    await Effect.runPromise(Effect.provide(program, nodeHost(options)));
    await Promise.all(seen.closed);
    expect(seen).toMatchObject({ keys: [`Bearer ${KEY}`], goodbyes: 1 });
  });

  it("falls back past a provider that refuses its key, unless that one is named, and never shows the key", async () => {
    const { url } = await speechServer();
    const hear = [ears(url), ears(url, "deaf", { autoSelectOrder: 1 }), ears(url, "bare", { autoSelectOrder: 0 })];
    const config = keyed({
      deaf: { apiKey: "wr0ng-k3y" },
      ears: { apiKey: { source: "env", provider: "default", id: "E" } },
    });
    const { realtime } = await startHost({ plugins: [offering({ hear })], config, env: { E: KEY } });
    await using session = await realtime.transcribe();
    expect(session).toMatchObject({ provider: "ears", audio: { encoding: "g711_ulaw", sampleRateHz: 8000 } });

    const failed = await refusal(realtime.transcribe({ provider: "deaf" }));
    expect(failed).toMatchObject({ code: "capability_failed", message: expect.stringContaining("is not a key") });
    expect(JSON.stringify([failed, failed.message])).not.toContain("wr0ng");
    expect(await refusal(realtime.transcribe({ provider: "bare" }))).toMatchObject({
      code: "capability_unconfigured",
      message: expect.stringContaining("talk.transcription.providers.bare.apiKey"),
    });
    expect((await refusal(realtime.transcribe({ provider: "none" }))).code).toBe("capability_unknown");
  });

  it("ends with a coded error that shows no key, after what was heard before it", async () => {
    const { url, seen } = await speechServer();
    const { realtime } = await startHost({ plugins: [offering({ hear: [ears(url)] })], config: keyed() });
    const session = await realtime.transcribe();
    await session.sendAudio(bytes("one"));
    await session.sendAudio(bytes("break"));
    expect((await read(session, 2))[1]).toEqual(final("one"));
    const error = await refusal(read(session));
    expect(error).toMatchObject({ code: "realtime_provider_failed", message: expect.stringContaining("is spent") });
    expect(error.message).not.toContain(KEY);
    await Promise.all(seen.closed);
  });

  it("wakes a waiting plugin, makes its provider by the factory, and reads the settings where OpenClaw has them", async () => {
    const { url } = await speechServer();
    const factory = ({ createRealtimeTranscriptionWebSocketSession: make }) => ({
      ...ears(url, "ears", { aliases: ["lugs"] }),
      resolveConfig: ({ rawConfig }) => ({ ...rawConfig, encoding: "linear16" }),
      createSession: (callbacks) => make({ providerId: "ears", url, callbacks, readyOnOpen: true, sendAudio() {} }),
    });
    const manifest = { activation: { onStartup: false }, contracts: { realtimeTranscriptionProviders: ["ears"] } };
    const streaming = { provider: "lugs", providers: { lugs: { apiKey: KEY, sampleRate: 16_000 } } };
    const config = { plugins: { entries: { "voice-call": { config: { streaming } } } } };
    const { realtime } = await startHost({ plugins: [offering({ hear: [factory] }, manifest)], config });
    await using session = await realtime.transcribe();
    expect(session.audio).toEqual({ encoding: "pcm16", sampleRateHz: 16_000 });
  });
});

describe("voice", () => {
  const talking = async (bridge = {}, options = {}, config = {}) => {
    const voice = mouth(bridge);
    const host = await hostWith({ plugins: [offering({ speak: [voice.provider] })], config });
    const session = await host.realtime.converse(options);
    return { ...voice, host, session, call: voice.calls[0] };
  };

  it("carries audio, marks, transcripts, tool calls and their results", async () => {
    const tools = [{ type: "function", name: "time", description: "", parameters: { type: "object", properties: {} } }];
    const config = {
      talk: { realtime: { speakerVoice: "low", instructions: "Be kind.", providers: { mouth: { a: 1 } } } },
    };
    const { session, call } = await talking({}, { tools, instructions: "Be brief.", encoding: "g711_ulaw" }, config);
    expect(session).toMatchObject({ model: "m-1", voice: "low", audio: { sampleRateHz: 8000 } });
    expect(call).toMatchObject({
      tools,
      instructions: "Be brief.\n\nBe kind.",
      providerConfig: { a: 1, voice: "low" },
    });

    const [reused, played] = [Buffer.from([1]), vi.fn()];
    call.onAudio(reused);
    reused[0] = 2;
    call.onMark("own", played);
    call.onTranscript("user", "when?", true);
    call.onToolCall({ itemId: "i", callId: "c", name: "time", args: { zone: 1 } });
    await session.sendAudio(bytes("a"), 20);
    await session.sendText("hi");
    await session.acknowledgeMark("own");
    await session.acknowledgeMark("plain");
    await session.submitToolResult("c", { noon: true });
    await session.interrupt();
    call.onResponseDone({ status: "cancelled" });
    call.onClose("completed");

    expect(await read(session)).toEqual([
      { type: "ready" },
      { type: "audio", audio: Buffer.from([1]) },
      { type: "mark", markName: "own" },
      { type: "transcript", role: "user", text: "when?", final: true },
      { type: "toolCall", itemId: "i", callId: "c", name: "time", args: { zone: 1 } },
      { type: "toolResult", callId: "c", result: { noon: true }, final: true },
      { type: "responseDone", status: "cancelled" },
    ]);
    expect(played).toHaveBeenCalledOnce();
    expect(call.told).toEqual([
      ["setMediaTimestamp", 20],
      ["sendAudio", Buffer.from("a")],
      ["sendUserMessage", "hi"],
      ["acknowledgeMark", "plain"],
      ["submitToolResult", "c", { noon: true }, {}],
      ["handleBargeIn", { audioPlaybackActive: true }],
      ["close", { disposition: "abort" }],
    ]);
  });

  it("refuses bad input and what the provider cannot do, and goes on", async () => {
    const submitToolResult = vi.fn().mockRejectedValueOnce(new Error("not now"));
    const { host, session, call } = await talking({ submitToolResult, outputAudioMode: "continuous" });
    call.onToolCall({ callId: "c", name: "time" });
    const codeOf = async (promise) => (await refusal(promise)).code;
    expect(await codeOf(session.sendAudio(new Uint8Array(2 ** 20 + 1)))).toBe("realtime_input_invalid");
    expect(await codeOf(session.sendAudio("text"))).toBe("realtime_input_invalid");
    expect(await codeOf(session.submitToolResult("other", 1))).toBe("realtime_input_invalid");
    expect(await codeOf(session.submitToolResult("c", 1, { willContinue: true }))).toBe("realtime_unsupported");
    expect(await codeOf(session.interrupt())).toBe("realtime_unsupported");
    expect(await codeOf(session.submitToolResult("c", 1))).toBe("realtime_provider_failed");
    await session.submitToolResult("c", 1);
    expect(await codeOf(session.submitToolResult("c", 1))).toBe("realtime_input_invalid");
    expect((await refusal(host.realtime.converse({ voise: "x" }))).message).toContain("use voice");
    expect(await codeOf(host.realtime.converse({ agentId: 5 }))).toBe("realtime_input_invalid");
  });

  const flood = ({ call }) => Array.from({ length: 17 }, () => call.onAudio(Buffer.alloc(2 ** 20)));

  it.each<any>([
    ["is closed twice", ({ session }) => Promise.all([session.close(), session[Symbol.asyncDispose]()]), undefined],
    ["loses its plugin", ({ host }) => host.plugins.reload("live"), "plugin_unloaded"],
    ["loses its host", ({ host }) => host.close(), "host_closed"],
    [
      "loses its connection",
      ({ call }) => [call.onClose("error"), call.onError(new Error())],
      "realtime_provider_failed",
    ],
    ["is given a malformed event", ({ call }) => call.onAudio("text"), "realtime_provider_failed"],
    ["is not read", flood, "realtime_reader_too_slow"],
  ])("closes its bridge once when it %s", async (_name, happen, code) => {
    const talk = await talking();
    await happen(talk);
    const error = await read(talk.session).then(
      () => undefined,
      (thrown) => thrown,
    );
    expect(error?.code).toBe(code);
    await talk.session.close();
    await talk.host.close();
    expect(talk.closes()).toEqual([1]);
  });

  it("gives up on a provider that never connects or never closes", async () => {
    const [begun, closing] = [signal(), signal()];
    const never = (reached) => () => new Promise(() => reached.resolve());
    const close = vi.fn(never(closing));
    const { provider } = mouth({ connect: never(begun), close });
    const host = await hostWith({ plugins: [offering({ speak: [provider] })] });
    const opening = refusal(host.realtime.converse());
    await begun;
    await host.clock.advance(30_000);
    await closing;
    await host.clock.advance(5_000);
    expect((await opening).attempts).toMatchObject([{ provider: "mouth", reason: "timeout" }]);
    expect(close).toHaveBeenCalledOnce();
    expect(host.logs.map(({ message }) => message).join()).toContain("did not close in 5 s");
  });

  it("does not wait for a provider that has failed to close", async () => {
    const close = vi.fn(() => new Promise(() => {}));
    const { session, call } = await talking({ close });
    call.onError(new Error("It broke."));
    await session.close();
    expect(close).toHaveBeenCalledOnce();
  });

  it("closes a bridge whose caller stopped waiting for it", async () => {
    const controller = new AbortController();
    const { provider, closes } = mouth({ connect: () => new Promise(() => controller.abort("enough")) });
    const host = await hostWith({ plugins: [offering({ speak: [provider] })] });
    expect(await refusal(host.realtime.converse({ signal: controller.signal }))).toBe("enough");
    expect(closes()).toEqual([1]);
  });

  it("holds 64 sessions, and has room again once one has closed", async () => {
    const { host, session } = await talking();
    const more = await Promise.allSettled(Array.from({ length: 64 }, () => host.realtime.converse()));
    expect(more.flatMap((it: any) => it.reason?.code ?? [])).toEqual(["realtime_busy"]);
    await session.close();
    await host.realtime.converse();
  });

  it("lets one plugin find and drive another's provider through the SDK", async () => {
    const { provider, calls, closes } = mouth();
    const played: unknown[] = [];
    const execute = async () => {
      const found = resolveConfiguredRealtimeVoiceProvider({ providerConfigs: { mouth: { a: 1 } }, defaultModel: "m" });
      const audioSink = { sendAudio: (audio) => played.push(audio) };
      const session = createRealtimeVoiceBridgeSession({ ...found, audioSink, markStrategy: "ack-immediately" });
      calls[0].onAudio("before");
      calls[0].onMark("m");
      await Promise.all([session.close(), session.close()]);
      calls[0].onAudio("after");
      const details = [
        listRealtimeTranscriptionProviders().map(({ id }) => id),
        getRealtimeTranscriptionProvider(" Lugs")?.id,
      ];
      return { content: [], details };
    };
    const hear = [ears("", "b"), ears("", "a", { aliases: ["lugs"] })];
    const phone = inline("phone", (api) => api.registerTool(echoTool("dial", { execute })));
    const host = await startHost({ plugins: [offering({ speak: [provider], hear }), phone] });
    expect((await host.tools.invoke("dial")).details).toEqual([["a", "b"], "a"]);
    expect([played, closes(), calls[0].providerConfig]).toEqual([["before"], [1], { a: 1, model: "m" }]);
    expect(calls[0].told[0]).toEqual(["acknowledgeMark", "m"]);
  });
});

describe("transcript sources", () => {
  const following = async (more = {}, config = {}) => {
    const meeting = room(more);
    const host = await hostWith({ plugins: [offering({ follow: [meeting.provider] })], config });
    return { ...meeting, host, realtime: host.realtime };
  };

  it("streams a source's utterances up to its last words, and imports a transcript", async () => {
    const { realtime, starts, stops } = await following();
    const session = await realtime.capture({ source: { ...source, providerId: "hall" }, title: "Daily" });
    const sessionId = session.id;
    expect(starts[0].session).toMatchObject({ sessionId, source, title: "Daily" });
    starts[0].onUtterance({ text: "hello", speaker: { label: "Ann" }, sessionId: "forged" });
    await session.close();
    expect((await read(session)).map(({ utterance }) => utterance)).toEqual([
      { text: "hello", speaker: { label: "Ann" }, sessionId },
      { text: "bye", sessionId },
    ]);
    expect([stops, starts[0].abortSignal.aborted]).toEqual([[sessionId], true]);
    expect(await realtime.importTranscript({ source, text: "a\nb", speakerLabel: "Bo" })).toMatchObject([
      { text: "a", speaker: { label: "Bo" } },
      { text: "b" },
    ]);
  });

  it("ends when the source does, and fails on a malformed utterance", async () => {
    const { realtime, starts, stops } = await following();
    const [ended, broken] = [await realtime.capture({ source }), await realtime.capture({ source })];
    starts[0].onStatus({ active: false, message: "Everyone left." });
    starts[1].onUtterance({ text: 5 });
    expect(await read(ended)).toEqual([{ type: "status", active: false, message: "Everyone left." }]);
    expect((await refusal(read(broken))).message).toContain("utterance.text");
    await broken.close();
    expect(stops).toEqual([broken.id]);
  });

  it("stops a source that starts after its caller has gone", async () => {
    const controller = new AbortController();
    const start = ({ abortSignal }) =>
      new Promise((resolve) => {
        abortSignal.onabort = () => resolve({ ok: true });
        controller.abort("enough");
      });
    const stop = vi.fn(async () => ({ ok: true }));
    const { realtime } = await following({ start, stop });
    expect(await refusal(realtime.capture({ source, signal: controller.signal }))).toBe("enough");
    expect(stop).toHaveBeenCalledOnce();
  });

  it.each<any>([
    [
      "realtime_refused",
      { accessControl: { resolveAccountId: () => ({ ok: true }), authorize: async () => undefined } },
      {},
    ],
    ["realtime_unsupported", { start: undefined, importTranscript: undefined }, {}],
    [
      "capability_failed",
      { start: async () => ({ ok: false, error: "No room." }), importTranscript: async () => 1 },
      {},
    ],
    ["capability_disabled", {}, { transcripts: { enabled: false } }],
  ])("refuses with %s", async (code, more, config) => {
    const { realtime, starts, stops } = await following(more, config);
    expect((await refusal(realtime.capture({ source }))).code).toBe(code);
    expect((await refusal(realtime.importTranscript({ source, text: "a" }))).code).toBe(code);
    expect([starts, stops]).toEqual([[], []]);
  });
});

describe("gateway clients", () => {
  const talkEvents = async (client, count: number) => {
    const heard: any[] = [];
    while (heard.length < count) heard.push((await client.event("talk.event")).payload);
    return heard;
  };
  const brief = ({ type, talkEvent }) => [type, talkEvent.type, talkEvent.turnId].filter(Boolean).join(" ");

  it("relays a transcription to the connection that made it, and to no other", async () => {
    const { url, seen } = await speechServer();
    const served = await gateway({ plugins: [offering({ hear: [ears(url)] })], config: keyed() });
    const [mine, other] = [await connect(served, { scopes: ["operator.talk"] }), await connect(served)];
    const reader = await connect(served, { scopes: ["operator.read"] });
    const { payload: catalog } = await reader.call("talk.catalog");
    expect(catalog.transcription).toMatchObject({
      ready: true,
      activeProvider: "ears",
      providers: [{ configured: true }],
    });
    expect(JSON.stringify(catalog)).not.toContain(KEY);
    expect((await reader.call("talk.session.create", {})).error.message).toBe("missing scope: operator.talk");

    const { payload: made } = await mine.call("talk.session.create", { mode: "transcription" });
    const { sessionId } = made;
    expect(made).toMatchObject({
      transcriptionSessionId: sessionId,
      brain: "none",
      audio: { inputSampleRateHz: 8000 },
    });
    const frame = { sessionId, audioBase64: btoa("hello") };
    expect((await other.call("talk.session.appendAudio", frame)).ok).toBe(false);
    expect((await other.call("talk.session.close", { sessionId })).ok).toBe(false);
    expect((await mine.call("talk.session.appendAudio", { sessionId, audioBase64: "%" })).error.code).toBe(
      "INVALID_REQUEST",
    );
    await mine.call("talk.session.appendAudio", frame);
    const heard = await talkEvents(mine, 6);
    await mine.call("talk.session.close", { sessionId });
    heard.push(...mine.frames.map(({ payload }) => payload));
    expect(heard.map(brief)).toEqual([
      "ready session.ready",
      "speechStart turn.started turn-1",
      "inputAudio input.audio.delta turn-1",
      "partial transcript.delta turn-1",
      "transcript transcript.done turn-1",
      "transcript turn.ended turn-1",
      "speechStart turn.started turn-2",
      "transcript transcript.done turn-2",
      "transcript turn.ended turn-2",
      "close session.closed",
    ]);
    expect(heard[4]).toMatchObject({ text: "hello", talkEvent: { sessionId, seq: 5, payload: { text: "hello" } } });
    await other.call("health");
    expect([other.frames, seen.goodbyes]).toEqual([[], 1]);
  });

  it("relays a voice session, and tells of its provider's error before it closes", async () => {
    const { provider, calls, closes } = mouth();
    const client = await connect(await gateway({ plugins: [offering({ speak: [provider] })] }), {
      scopes: ["operator.write"],
    });
    const call = async (verb, params) => (await client.call(`talk.session.${verb}`, params)).payload;
    expect((await client.call("talk.session.create", { transport: "webrtc" })).error.code).toBe("INVALID_REQUEST");
    const { sessionId, ...made } = await call("create", { voice: "low", vadThreshold: 0.5 });
    expect(made).toMatchObject({ relaySessionId: sessionId, voice: "low", audio: { outputSampleRateHz: 24_000 } });
    expect(calls[0]).toMatchObject({
      providerConfig: { vadThreshold: 0.5 },
      tools: [{ name: "openclaw_agent_consult" }],
    });
    expect(await call("cancelOutput", { sessionId })).toEqual({ ok: true, status: "idle" });

    calls[0].onAudio(Buffer.from([1, 2]));
    calls[0].onMark("m");
    calls[0].onToolCall({ itemId: "i", callId: "c", name: "time", args: {} });
    const heard = await talkEvents(client, 5);
    await call("acknowledgeMark", { sessionId, markName: "m" });
    await call("submitToolResult", { sessionId, callId: "c", result: 12 });
    heard.push(...(await talkEvents(client, 1)));
    expect((await call("cancelOutput", { sessionId, turnId: "turn-0" })).status).toBe("stale");
    expect((await call("cancelOutput", { sessionId, turnId: "turn-1" })).status).toBe("applied");
    calls[0].onError(new Error("It broke."));
    heard.push(...(await talkEvents(client, 3)));
    expect(heard.map(brief)).toEqual([
      "ready session.ready",
      "inputAudio turn.started turn-1",
      "audio output.audio.delta turn-1",
      "mark output.audio.done turn-1",
      "toolCall tool.call turn-1",
      "toolResult tool.result turn-1",
      "clear turn.cancelled turn-1",
      "error session.error",
      "close session.closed",
    ]);
    expect([heard[2].audioBase64, heard[7].code, heard[8].reason]).toEqual([
      "AQI=",
      "realtime_provider_failed",
      "error",
    ]);
    expect(calls[0].told.map(([name]) => name)).toEqual([
      "acknowledgeMark",
      "submitToolResult",
      "handleBargeIn",
      "close",
    ]);
    expect(closes()).toEqual([1]);
  });

  it("holds 8 sessions for a connection, and closes them when they expire or the client goes", async () => {
    const { provider, closes } = mouth();
    const served = await gateway({ plugins: [offering({ speak: [provider] })] });
    const client = await connect(served);
    await client.call("talk.session.create", { ttlMs: 60_000 });
    const more = await Promise.all(Array.from({ length: 8 }, () => client.call("talk.session.create", {})));
    expect(more.flatMap(({ error }) => error?.code ?? [])).toEqual(["UNAVAILABLE"]);
    await served.pass(29_000);
    await served.pass(29_000);
    await client.call("health");
    await served.pass(2_000);
    await client.next(({ payload }) => payload?.type === "close");
    expect(closes()).toEqual([1, 0, 0, 0, 0, 0, 0, 0]);
    client.socket.terminate();
    await vi.waitFor(() => expect(closes()).toEqual(Array(8).fill(1)));
    await served.close();
    expect(closes()).toEqual(Array(8).fill(1));
  });

  it("serves a source to a typed client that listens, and refuses one that cannot", async () => {
    const { provider, starts, stops } = room();
    const served = await gateway({ plugins: [offering({ follow: [provider] })] });
    const [plain, client] = await Promise.all(
      [served.url, served.ws].map((url) => createClient({ url, token: TOKEN })),
    );
    const params = { providerId: "room", source: { channelId: "7" } };
    expect((await refusal(plain.call("transcripts.start", params))).code).toBe("realtime_input_invalid");
    expect((await plain.call("transcripts.import", { ...params, text: "a" })).utterances).toMatchObject([
      { text: "a" },
    ]);
    expect((await plain.call("transcripts.sources")).providers).toMatchObject([
      { id: "room", sourceKinds: ["live-caption"] },
    ]);

    const events = client.events()[Symbol.asyncIterator]();
    await events.next();
    const { sessionId } = await client.call("transcripts.start", params);
    starts[0].onUtterance({ text: "hello" });
    await client.call("transcripts.stop", { sessionId });
    for (const told of [{ utterance: { text: "hello" } }, { utterance: { text: "bye" } }, { type: "ended" }])
      expect((await events.next()).value).toMatchObject({
        event: "transcripts.event",
        payload: { sessionId, ...told },
      });
    await client.call("transcripts.start", params);
    await Promise.all([plain.close(), client.close()]);
    await vi.waitFor(() => expect(stops).toHaveLength(2));
  });

  it("hands a voice model's question to the agent, once, and never as a command", async () => {
    const host = await hostWith({ plugins: [offering({ speak: [mouth().provider] })] });
    host.model.say("Noon.");
    const { relaySessionId } = await host.call("talk.session.create", {});
    const asked = { sessionKey: "main", relaySessionId, callId: "c", name: "openclaw_agent_consult" };
    const params = { ...asked, args: '{"question":"/reset","context":"a clock"}' };
    const { runId, agentSessionKey } = await host.call("talk.client.toolCall", params);
    await host.idle();
    expect((await host.call("talk.client.toolCall", params)).runId).toBe(runId);
    const { messages } = await host.call("chat.history", { sessionKey: agentSessionKey });
    expect(JSON.stringify(messages)).toMatch(/\/reset.*a clock.*Noon\./);
    expect(messages).toHaveLength(2);
    await expect(host.call("talk.client.toolCall", params, { scopes: ["operator.talk"] })).rejects.toThrow(
      "operator.write",
    );
    await expect(host.call("talk.client.toolCall", asked)).rejects.toThrow("args.question");
    await expect(host.call("talk.client.toolCall", { ...params, name: "exec" })).rejects.toThrow("Only");
  });
});
