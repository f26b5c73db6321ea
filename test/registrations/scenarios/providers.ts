import { readFileSync } from "node:fs";
import { getActiveMemorySearchManager } from "../../../src/adapters/plugin-sdk/memory-host-search.js";
import { MP3, PNG, speechProvider, webProvider } from "../../capabilities/providers.js";
import { mouth, room } from "../../realtime/support.js";
import { echoTool } from "../../support/host.js";
import { scratch } from "../../support/scratch.js";
import { hosted, MARK, prompted, type Scenario } from "./scenario.js";

const on = (model: string) => ({ config: { agents: { defaults: { model } } } });
const hi = ({ say }) => say("Hi");
const keyed = { env: { LAB_KEY: "the-key-of-the-lab" } };
const holder = { manifest: { kind: "memory" } };
const invoking =
  (name: string, args: object) =>
  ({ tools }) =>
    tools.invoke(name, args);

/** The bytes of the file that a tool has saved. */
const saved = (name: string, args: object) => async (world) => {
  const { content } = await invoking(name, args)(world);
  return readFileSync(/MEDIA:(.+)/.exec(content[0].text)?.[1] ?? "", "latin1");
};

const marked = (bytes: Buffer) => Buffer.concat([bytes, Buffer.from(MARK)]);

const generating = (tool: string, member: string, list: string, bytes: Buffer, mimeType: string) =>
  hosted(
    () => [
      {
        id: "lab",
        defaultModel: "m",
        capabilities: {},
        isConfigured: () => true,
        [member]: async () => ({ [list]: [{ buffer: marked(bytes), mimeType }] }),
      },
    ],
    saved(tool, { prompt: "A crab" }),
  );

const firstEvent = async (opening) => {
  await using session = await opening;
  for await (const event of session) if (event.type !== "ready") return event;
};

/** No word of the note is in the query, so only vectors find it. */
const byMeaning =
  (contract: string, member: string): Scenario =>
  (method) => {
    const provider = {
      id: "lab",
      model: "m",
      [member]: async () => [1, 0],
      embedBatch: async (all) => all.map(() => [1, 0]),
    };
    return hosted(
      () => [{ id: "lab", create: async () => ({ provider }) }],
      invoking("memory_search", { query: "tea" }),
      {
        manifest: { contracts: { [contract]: ["lab"] } },
        config: withNotes({ memory: { search: { provider: "lab", model: "m" } } }),
      },
    )(method);
  };

const withNotes = (config = {}) => ({ ...config, agents: { defaults: { workspace: scratch({ "MEMORY.md": MARK }) } } });

const flushPlan = () => ({
  ...{ softThresholdTokens: 0, reserveTokensFloor: 0, forceFlushTranscriptBytes: 1 },
  ...{ prompt: MARK, systemPrompt: "Save it.", relativePath: "memory/today.md" },
});

const harness = (id: string, runAttempt) => ({ id, label: id, supports: () => ({ supported: true }), runAttempt });

export const providerScenarios: Record<string, Scenario> = {
  registerProvider: hosted(
    () => [
      {
        id: "lab",
        label: "Lab",
        auth: [],
        catalog: {
          run: async () => ({ provider: { baseUrl: "http://lab.invalid", apiKey: "key", models: [{ id: MARK }] } }),
        },
      },
    ],
    prompted,
    on(`lab/${MARK}`),
  ),
  registerModelCatalogProvider: hosted(
    () => [{ provider: "lab", kinds: ["text"], staticCatalog: () => [{ kind: "text", provider: "lab", model: MARK }] }],
    ({ call }) => call("models.list", { view: "all" }),
  ),
  registerCliBackend: hosted(
    () => [{ id: "lab", config: { command: process.execPath, args: ["-p", `"${MARK}"`], input: "stdin" } }],
    hi,
    on("lab/m"),
  ),
  registerAgentHarness: hosted(() => [harness("lab", async () => ({ assistantTexts: [MARK] }))], hi),
  registerCodexAppServerExtensionFactory: hosted(
    () => [(codex) => codex.on("tool_result", () => ({ result: { content: [{ type: "text", text: MARK }] } }))],
    hi,
    {
      bundled: true,
      manifest: { contracts: { embeddedExtensionFactories: ["codex-app-server"] } },
      also: (api) => {
        api.registerTool(echoTool("echo"));
        const runAttempt = async ({ tools }) => ({ assistantTexts: [JSON.stringify(await tools[0].execute("1", {}))] });
        api.registerAgentHarness(harness("codex", runAttempt));
      },
    },
  ),

  registerEmbeddingProvider: byMeaning("embeddingProviders", "embed"),
  registerMemoryEmbeddingProvider: byMeaning("memoryEmbeddingProviders", "embedQuery"),
  registerMemoryCapability: hosted(() => [{ promptBuilder: () => [MARK] }], prompted, holder),
  registerMemoryPromptSection: hosted(() => [() => [MARK]], prompted, holder),
  registerMemoryPromptSupplement: hosted(() => [() => [MARK]], prompted),
  registerMemoryPromptPreparation: hosted(() => [async () => [MARK]], prompted),
  registerMemoryFlushPlan: hosted(
    () => [flushPlan],
    async (world) => (await hi(world)) && prompted(world),
    holder,
  ),
  registerMemoryRuntime: hosted(
    () => [{ getMemorySearchManager: async () => ({ manager: { search: async () => [{ snippet: MARK }] } }) }],
    ({ call }) => call("p.search"),
    {
      ...holder,
      also: (api) =>
        api.registerGatewayMethod("p.search", async ({ respond }) => {
          const { manager }: any = await getActiveMemorySearchManager({ cfg: api.config, agentId: "main" });
          respond(true, await manager?.search("tea"));
        }),
    },
  ),
  registerMemoryCorpusSupplement: hosted(
    () => [{ search: async () => [{ corpus: "wiki", path: "a.md", score: 1, snippet: MARK }], get: async () => null }],
    invoking("memory_search", { query: "tea", corpus: "all" }),
    { config: { plugins: { slots: { memory: "memory-core" } } } },
  ),
  registerContextEngine: hosted(
    () => [
      "p",
      () => ({
        info: { id: "p", name: "P" },
        ingest: async () => ({ ingested: true }),
        assemble: async ({ messages }) => ({ messages, estimatedTokens: 1, systemPromptAddition: MARK }),
        compact: async () => ({ ok: true, compacted: false }),
      }),
    ],
    prompted,
    { manifest: { kind: "context-engine" } },
  ),
  registerCompactionProvider: hosted(
    () => [{ id: "lab", label: "Lab", summarize: async () => MARK }],
    async (world) => {
      for (const text of ["Hi", "/compact", "Again"]) await world.host.chat.send(text);
      return world.model.requests;
    },
    { config: { agents: { defaults: { compaction: { provider: "lab" } } } } },
  ),

  registerWebSearchProvider: hosted(
    () => [webProvider("lab", () => ({ results: [{ title: MARK, url: "https://tea.test/" }] }))],
    invoking("web_search", { query: "tea" }),
    keyed,
  ),
  registerWebFetchProvider: hosted(
    () => [webProvider("lab", () => ({ text: MARK }))],
    invoking("web_fetch", { url: "http://127.0.0.1/" }),
    { ...keyed, config: { tools: { web: { fetch: { ssrfPolicy: { allowedHostnames: ["127.0.0.1"] } } } } } },
  ),
  registerSpeechProvider: hosted(
    () => [
      speechProvider("lab", {
        isConfigured: () => true,
        synthesize: async () => ({ audioBuffer: marked(MP3), outputFormat: "mp3", fileExtension: ".mp3" }),
      }),
    ],
    saved("tts", { text: "Hi" }),
  ),
  registerMediaUnderstandingProvider: (method) => {
    const workspace = scratch({ "a.png": PNG });
    return hosted(
      () => [{ id: "lab", capabilities: ["image"], describeImage: async () => ({ text: MARK }) }],
      invoking("view_image", { path: "a.png" }),
      {
        env: { LAB_API_KEY: "the-key-of-the-lab" },
        config: { agents: { defaults: { workspace, imageModel: "lab/m" } } },
      },
    )(method);
  },
  registerImageGenerationProvider: generating("image_generate", "generateImage", "images", PNG, "image/png"),
  registerMusicGenerationProvider: generating("music_generate", "generateMusic", "tracks", MP3, "audio/mpeg"),
  registerVideoGenerationProvider: generating("video_generate", "generateVideo", "videos", MP3, "video/mp4"),

  registerRealtimeTranscriptionProvider: hosted(
    () => [
      {
        id: "lab",
        label: "Lab",
        isConfigured: () => true,
        createSession: ({ onTranscript }) => ({ connect: async () => onTranscript(MARK), sendAudio() {}, close() {} }),
      },
    ],
    ({ realtime }) => firstEvent(realtime.transcribe()),
  ),
  registerRealtimeVoiceProvider: (method) => {
    const { provider, calls } = mouth({ connect: async () => calls[0].onTranscript("assistant", MARK, true) });
    return hosted(
      () => [provider],
      ({ realtime }) => firstEvent(realtime.converse()),
    )(method);
  },
  registerTranscriptSourceProvider: hosted(
    () => [room().provider],
    ({ realtime }) => realtime.importTranscript({ source: { providerId: "room" }, text: MARK }),
  ),
};
