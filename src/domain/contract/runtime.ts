import type { AgentRuntimeHost } from "./agent-runtimes.js";
import type { AgentRuntime, GatewayRuntime, SubagentRuntime } from "./agents.js";
import type { CapabilityRuntime } from "./capabilities.js";
import type { ChannelHost } from "./channel-host.js";
import type { ChannelRuntime } from "./channels.js";
import type { WakeRuntime } from "./cron.js";
import type { EmbeddingHost } from "./embeddings.js";
import type { RequesterScopedHarnessMcpTools, RequesterScopedMcpToolsParams } from "./harness-mcp.js";
import type { LlmRuntime, ModelAuthRuntime } from "./llm.js";
import type { MemoryHost } from "./memory.js";
import type { AuthHost } from "./model-auth.js";
import type { ModelHost } from "./model-providers.js";
import type { NodesRuntime } from "./nodes.js";
import type { RealtimeHost } from "./realtime.js";
import type { HttpRoute } from "./routes.js";
import type { AgentSessionRuntime, EventsRuntime } from "./runtime-sessions.js";
import type { SessionDiscussionProvider } from "./sessions.js";
import type { StateRuntime } from "./state.js";
import type { TasksRuntime } from "./tasks.js";
import type { Awaitable, Open, OpenClawConfig, PluginLogger } from "./values.js";

type Env = Record<string, string | undefined>;

export interface ConfigWriteResult {
  path: string;
  nextConfig: OpenClawConfig;
}

export interface CommandOptions {
  timeoutMs?: number;
  /** Stops a program that has written nothing for this long. */
  noOutputTimeoutMs?: number;
  cwd?: string;
  input?: string | Uint8Array;
  /** In place of the host's variables. */
  baseEnv?: Env;
  env?: Env;
  signal?: AbortSignal;
  /** Per stream; the end is kept. The default is 16 MiB. */
  maxOutputBytes?: number | { stdout?: number; stderr?: number };
}

export interface CommandResult {
  pid?: number;
  stdout: string;
  stderr: string;
  stdoutTruncatedBytes?: number;
  stderrTruncatedBytes?: number;
  /** 124 after a timeout, unless the program gave a failing code of its own. */
  code: number | null;
  signal: string | null;
  killed: boolean;
  termination: "exit" | "timeout" | "no-output-timeout" | "signal";
  noOutputTimedOut: boolean;
}

/** `api.runtime`. A member that Chela lacks is `undefined`, so that a plugin can test for it. */
export interface PluginRuntime extends CapabilityRuntime {
  /** The OpenClaw release whose plugin contract this host serves. */
  version: string;
  config: {
    current(): OpenClawConfig;
    mutateConfigFile<Result = void>(
      params: Open<{ mutate(draft: OpenClawConfig, context: Open): Awaitable<Result | void> }>,
    ): Promise<ConfigWriteResult & { result: Result | undefined }>;
    replaceConfigFile(params: Open<{ nextConfig: OpenClawConfig }>): Promise<ConfigWriteResult>;
    /** @deprecated Use `current`. */
    loadConfig(): OpenClawConfig;
    /** @deprecated Use `replaceConfigFile`. */
    writeConfigFile(config: OpenClawConfig): Promise<void>;
  };
  llm: LlmRuntime;
  modelAuth: ModelAuthRuntime;
  logging: {
    shouldLogVerbose(): boolean;
    getChildLogger(bindings?: Record<string, unknown>, options?: { level?: string }): Required<PluginLogger>;
  };
  state: StateRuntime;
  tasks: TasksRuntime;
  system: WakeRuntime & {
    runCommandWithTimeout(argv: string[], options: number | CommandOptions): Promise<CommandResult>;
  };
  events: EventsRuntime;
  agent: AgentRuntime & { session: AgentSessionRuntime };
  subagent: SubagentRuntime;
  gateway: GatewayRuntime;
  nodes: NodesRuntime;
  channel: ChannelRuntime;
  media: Open;
}

/** What an SDK function may ask of the host that its caller runs in. */
export interface SdkHost {
  readonly pluginId: string;
  readonly runtime: PluginRuntime;
  readonly env: Env;
  readonly configFile: string | undefined;
  /** One map per host, shared by its plugins, for whatever the SDK would otherwise keep process-wide. */
  readonly stores: Map<unknown, unknown>;
  /** Reserves admission at once, starts `work` on the next microtask, and adopts its result. Drains wait for it. */
  readonly detach: <A>(work: () => Awaitable<A>) => Promise<A>;
  /** Calls `listener` once, when a shutdown or a reload begins to drain the plugin, or now if one has. It can be undone. */
  readonly onDrain: (listener: () => void) => () => void;
  /** Serves a route until the function that it gives is called, or the plugin's generation ends. */
  readonly addRoute: (route: HttpRoute) => () => void;
  readonly channels: ChannelHost;
  readonly agentRuntimes: AgentRuntimeHost;
  readonly realtime: RealtimeHost;
  readonly embeddings: EmbeddingHost;
  readonly memory: MemoryHost;
  readonly models: ModelHost;
  readonly modelAuth: AuthHost;
  readonly addDiscussionProvider: (provider: SessionDiscussionProvider) => void;
  readonly scopedMcpTools: (
    params: RequesterScopedMcpToolsParams,
  ) => Promise<RequesterScopedHarnessMcpTools | undefined>;
}
