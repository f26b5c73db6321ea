import type { ProviderApi } from "../../contract/providers.js";
import { inactive } from "../../inactive.js";
import {
  anything,
  args,
  either,
  filledListOf,
  func,
  listOf,
  object,
  oneOf,
  optional,
  type Shape,
  string,
  text,
  where,
} from "../../shape.js";
import { RUNTIME_PASSES } from "../modes.js";
import { byId, mustDeclare, type Rows } from "../row.js";

const isFunction = (value: unknown): boolean => typeof value === "function";

/** What most providers share: an id that is unique in the host, and the methods that it must have. */
const provider = (members: Record<string, Shape>) =>
  ({
    shape: args({ provider: object({ id: text, ...members }) }),
    names: byId,
    duplicate: "first-wins",
    inactive: inactive.providers,
  }) as const;

/** The same, where a function that makes the provider will do. Its id is then not known until it is called. */
const providerOrFactory = (members: Record<string, Shape>) => {
  const names = (given: { id: string } | ((context: never) => unknown)) =>
    typeof given === "function" ? [] : byId(given);
  return {
    ...provider(members),
    shape: args({ provider: either(isFunction, anything, object({ id: text, ...members })) }),
    names,
  };
};

const replacements = optional(
  listOf(
    object({
      from: where((from) => typeof from === "string" || from instanceof RegExp, "must be a string or a RegExp"),
      to: string,
    }),
  ),
);

const inSetupModuleToo = [...RUNTIME_PASSES, "setup-module"] as const;

export const providerRows: Rows<ProviderApi> = {
  registerProvider: {
    ...provider({ auth: optional(listOf(object({ id: text, run: func }))), catalog: optional(object({ run: func })) }),
    passes: inSetupModuleToo,
    listedAs: "providerIds",
    capability: "text-inference",
  },
  registerModelCatalogProvider: {
    shape: args({
      provider: object({
        provider: text,
        kinds: filledListOf(oneOf("text", "voice", "image_generation", "video_generation", "music_generation")),
        staticCatalog: optional(func),
        liveCatalog: optional(func),
      }),
    }),
    names: (catalog) => [catalog.provider.trim()],
    duplicate: "owner-adds",
    keys: (catalog) => catalog.kinds.map((kind) => `${catalog.provider.trim()} ${kind}`),
    inactive: inactive.providers,
  },
  registerCliBackend: {
    ...provider({ config: object({ command: text }) }),
    passes: inSetupModuleToo,
    listedAs: "cliBackendIds",
    capability: "cli-backend",
  },
  registerAgentHarness: {
    ...provider({ supports: func, runAttempt: func }),
    inactive: inactive.harnesses,
    listedAs: "agentHarnessIds",
    capability: "agent-harness",
  },
  registerTextTransforms: {
    shape: args({ transforms: object({ input: replacements, output: replacements }) }),
    duplicate: "accumulate",
  },
  registerWorkerProvider: {
    ...provider({
      provision: func,
      inspect: func,
      destroy: func,
      renew: optional(func),
      resolveAllocation: optional(func),
      resolveSshIdentity: optional(func),
    }),
    gate: (owner, worker) => mustDeclare(owner, "workerProviders", byId(worker)),
    inactive: undefined,
  },
  registerMcpServerConnectionResolver: {
    shape: args({ resolver: object({ serverName: text, resolve: func }) }),
    names: ({ serverName }) => [serverName.trim()],
    duplicate: "owner-replaces",
  },
  registerEmbeddingProvider: {
    ...provider({ create: func }),
    gate: (owner, adapter) => mustDeclare(owner, "embeddingProviders", byId(adapter)),
    listedAs: "embeddingProviderIds",
    capability: "embedding",
  },
  registerSpeechProvider: {
    ...providerOrFactory({ isConfigured: func, synthesize: func }),
    listedAs: "speechProviderIds",
    capability: "speech",
  },
  registerRealtimeTranscriptionProvider: {
    ...providerOrFactory({ isConfigured: func, createSession: func }),
    listedAs: "realtimeTranscriptionProviderIds",
    capability: "realtime-transcription",
  },
  registerRealtimeVoiceProvider: {
    ...providerOrFactory({ isConfigured: func, createBridge: func }),
    listedAs: "realtimeVoiceProviderIds",
    capability: "realtime-voice",
  },
  registerMediaUnderstandingProvider: {
    ...provider({ capabilities: optional(listOf(oneOf("image", "audio", "video"))) }),
    listedAs: "mediaUnderstandingProviderIds",
    capability: "media-understanding",
  },
  registerTranscriptSourceProvider: {
    ...provider({ sourceKinds: listOf(text) }),
    listedAs: "transcriptSourceProviderIds",
    capability: "transcript-source",
  },
  registerImageGenerationProvider: {
    ...provider({ generateImage: func }),
    listedAs: "imageGenerationProviderIds",
    capability: "image-generation",
  },
  registerMusicGenerationProvider: {
    ...provider({ generateMusic: func }),
    listedAs: "musicGenerationProviderIds",
    capability: "music-generation",
  },
  registerVideoGenerationProvider: {
    ...provider({ generateVideo: func }),
    listedAs: "videoGenerationProviderIds",
    capability: "video-generation",
  },
  registerWebFetchProvider: { ...provider({ createTool: func }), listedAs: "webFetchProviderIds" },
  registerWebSearchProvider: {
    ...provider({ createTool: func }),
    listedAs: "webSearchProviderIds",
    capability: "web-search",
  },
  registerDecisionProvider: { ...provider({}), inactive: inactive.never("decision service") },
  registerDetachedTaskRuntime: {
    shape: args({ runtime: object() }),
    duplicate: "owner-replaces",
    inactive: inactive.never("detached tasks"),
  },
  registerCodexAppServerExtensionFactory: {
    shape: args({ factory: func }),
    gate: (owner) =>
      owner.origin === "bundled"
        ? mustDeclare(owner, "embeddedExtensionFactories", ["codex-app-server"])
        : {
            code: "registration_not_granted",
            message: "Refused: only a bundled plugin may register this.",
            fix: "Use registerAgentToolResultMiddleware.",
          },
    duplicate: "accumulate",
    inactive: inactive.never("codex runtime"),
  },
};
