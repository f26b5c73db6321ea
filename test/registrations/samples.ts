/** What each `api` method must do. This is written from the plugin contract, and takes nothing from the table. */

export interface Sample {
  /** The arguments of a valid call, under a name of the test's choice. */
  valid: (name: string) => any[];
  /** Members that may be neither left out nor of another type, as paths into the arguments. */
  needs: string;
  /** What a second call under one name leads to: from the same plugin, and from another. */
  repeat: readonly [Outcome, Outcome];
  /** The passes in which it is live. */
  live: string[];
  /** The method under which it is stored, if not its own. */
  as?: string;
  group?: string;
  removed?: true;
}

export type Outcome = "both" | "refused" | "replaces" | "ignored";

const FIRST_WINS = ["refused", "refused"] as const;
const OWNER_REPLACES = ["replaces", "refused"] as const;
const OWNER_IGNORED = ["ignored", "refused"] as const;
const UNIQUE_IN_PLUGIN = ["refused", "both"] as const;
const LAST_WINS = ["replaces", "replaces"] as const;
const ONE_PER_PLUGIN = ["replaces", "both"] as const;
const ACCUMULATE = ["both", "both"] as const;

const RUNTIME = ["full", "discovery", "tool-discovery"];
const also = (...passes: string[]) => ({ live: [...RUNTIME, ...passes] });

export const PASSES = [...RUNTIME, "setup-runtime", "setup-only", "setup-module", "cli-metadata"];

export const f = () => {};

const call = (valid: Sample["valid"], needs: string, repeat: Sample["repeat"], more = {}): Sample => ({
  valid,
  needs,
  repeat,
  live: RUNTIME,
  ...more,
});

/** A call with one object, which is named by `key` and needs every member that is given here. */
const named = (key: string, members: object, repeat: Sample["repeat"], more = {}) =>
  call(
    (name) => [{ [key]: name, ...members }],
    ["0", ...[key, ...Object.keys(members)].map((member) => `0.${member}`)].join(" "),
    repeat,
    more,
  );

const provider = (members: object, more = {}) => named("id", members, FIRST_WINS, more);
const callback = (repeat: Sample["repeat"], more = {}) => call(() => [() => {}], "0", repeat, more);
const inGroup = (group: string, members: object, key = "id") => named(key, members, UNIQUE_IN_PLUGIN, { group });

const cli = (more = {}) =>
  call((name) => [f, { commands: [name] }], "0 1 1.commands", FIRST_WINS, {
    ...also("setup-runtime", "setup-only", "cli-metadata"),
    ...more,
  });

const memoryPart = { as: "registerMemoryCapability", removed: true };

export const channel = (id: string) => ({
  id,
  meta: { id, label: id, selectionLabel: id, docsPath: "/", blurb: "A channel" },
  capabilities: { chatTypes: ["direct"] },
  config: { listAccountIds: f, resolveAccount: f },
});

export const samples: Record<string, Sample> = {
  registerTool: named("name", { parameters: { type: "object" }, execute: f }, FIRST_WINS),
  registerToolMetadata: named("toolName", {}, UNIQUE_IN_PLUGIN),
  registerTrustedToolPolicy: named("id", { description: "A rule", evaluate: f }, UNIQUE_IN_PLUGIN),
  registerAgentToolResultMiddleware: callback(ACCUMULATE),
  on: call(() => ["before_tool_call", () => {}], "0 1", ACCUMULATE),
  registerHook: call((name) => ["command:new", f, { name }], "0 1", FIRST_WINS),

  registerCommand: named("name", { description: "A command", handler: f }, FIRST_WINS),
  registerCli: cli(),
  registerNodeCliFeature: cli({ as: "registerCli" }),

  registerHttpRoute: named("path", { auth: "plugin", handler: f }, OWNER_REPLACES, also("setup-runtime")),
  registerHttpHandler: callback(ACCUMULATE, { removed: true }),
  registerGatewayMethod: call((name) => [name, f], "0 1", FIRST_WINS, also("setup-runtime")),
  registerGatewayAccessPolicy: call(() => [{ authorize: f }], "0 0.authorize", ACCUMULATE),
  registerService: named("id", { start: f }, OWNER_IGNORED),
  registerGatewayDiscoveryService: named("id", { advertise: f }, OWNER_IGNORED),
  registerReload: call((name) => [{ hotPrefixes: [name] }], "0", ACCUMULATE),
  registerConfigMigration: callback(ACCUMULATE, { live: ["setup-module"] }),
  registerAutoEnableProbe: callback(ACCUMULATE, { live: ["setup-module"] }),
  registerMigrationProvider: provider({ plan: f, apply: f }),
  registerSecurityAuditCollector: callback(ACCUMULATE),
  registerNodeHostCommand: named("command", { handle: f }, FIRST_WINS),
  registerNodeInvokePolicy: call((name) => [{ commands: [name], handle: f }], "0 0.commands 0.handle", FIRST_WINS),

  registerChannel: call(
    (name) => [channel(name)],
    "0 0.id 0.config 0.config.listAccountIds 0.config.resolveAccount",
    OWNER_REPLACES,
    also("setup-runtime", "setup-only"),
  ),
  registerInteractiveHandler: named("namespace", { channel: "telegram", handler: f }, FIRST_WINS),
  registerHostedMediaResolver: callback(ACCUMULATE),
  onConversationBindingResolved: callback(ACCUMULATE),

  registerProvider: provider({}, also("setup-module")),
  registerModelCatalogProvider: named("provider", { kinds: ["text"] }, ["both", "refused"]),
  registerCliBackend: provider({ config: { command: "run" } }, also("setup-module")),
  registerAgentHarness: provider({ supports: f, runAttempt: f }),
  registerTextTransforms: call(
    () => [{ input: [{ from: /a/g, to: "" }] }],
    "0 0.input.0.from 0.input.0.to",
    ACCUMULATE,
  ),
  registerWorkerProvider: provider({ provision: f, inspect: f, destroy: f }),
  registerMcpServerConnectionResolver: named("serverName", { resolve: f }, OWNER_REPLACES),
  registerEmbeddingProvider: provider({ create: f }),
  registerSpeechProvider: provider({ isConfigured: f, synthesize: f }),
  registerRealtimeTranscriptionProvider: provider({ isConfigured: f, createSession: f }),
  registerRealtimeVoiceProvider: provider({ isConfigured: f, createBridge: f }),
  registerMediaUnderstandingProvider: provider({}),
  registerTranscriptSourceProvider: provider({ sourceKinds: ["live-audio"] }),
  registerImageGenerationProvider: provider({ generateImage: f }),
  registerMusicGenerationProvider: provider({ generateMusic: f }),
  registerVideoGenerationProvider: provider({ generateVideo: f }),
  registerWebFetchProvider: provider({ createTool: f }),
  registerWebSearchProvider: provider({ createTool: f }),
  registerDecisionProvider: provider({}),
  registerDetachedTaskRuntime: call(() => [{}], "0", OWNER_REPLACES),
  registerCodexAppServerExtensionFactory: callback(ACCUMULATE),

  registerMemoryCapability: call(() => [{ promptBuilder: () => [] }], "0", LAST_WINS),
  registerMemoryPromptSection: callback(LAST_WINS, memoryPart),
  registerMemoryFlushPlan: callback(LAST_WINS, memoryPart),
  registerMemoryRuntime: call(() => [{ getMemorySearchManager: f }], "0", LAST_WINS, memoryPart),
  registerMemoryEmbeddingProvider: provider({ create: f }, { removed: true }),
  registerMemoryPromptSupplement: callback(ONE_PER_PLUGIN),
  registerMemoryPromptPreparation: callback(ONE_PER_PLUGIN),
  registerMemoryCorpusSupplement: call(() => [{ search: f, get: f }], "0 0.search 0.get", ONE_PER_PLUGIN),
  registerContextEngine: call((name) => [name, f], "0 1", OWNER_REPLACES),
  registerCompactionProvider: provider({ summarize: f }),

  registerSessionExtension: inGroup("session.state", { description: "Some state" }, "namespace"),
  registerSessionSchedulerJob: inGroup("session.workflow", { sessionKey: "main", kind: "reminder" }),
  registerSessionAction: inGroup("session.controls", { handler: f }),
  registerControlUiDescriptor: inGroup("session.controls", { label: "A panel" }),
  registerAgentEventSubscription: inGroup("agent.events", { handle: f }),
  registerRuntimeLifecycle: inGroup("lifecycle", {}),
  registerSessionCatalog: provider({ label: "Sessions", list: f, read: f }, also("setup-runtime")),
  registerWidgetPresenter: named("target", {}, ACCUMULATE),
  registerBoardWidgetContentKind: named("kind", {}, UNIQUE_IN_PLUGIN),
};

export const NAMES = ["x", "y", "z"];

/** A manifest under which a bundled plugin may make every sample call. */
export const declaresAll = {
  kind: "memory",
  contracts: {
    tools: NAMES,
    workerProviders: NAMES,
    embeddingProviders: NAMES,
    agentToolResultMiddleware: ["openclaw", "codex"],
    embeddedExtensionFactories: ["codex-app-server"],
  },
};

/** These belong to parts of OpenClaw's own product, and Chela promises only to accept them. */
export const NOT_PROMISED = [
  "registerBoardWidgetContentKind",
  "registerDecisionProvider",
  "registerDetachedTaskRuntime",
  "registerGatewayAccessPolicy",
  "registerWidgetPresenter",
];
