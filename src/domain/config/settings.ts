import * as Schema from "effect/Schema";
import { agentRuntimeSettings } from "../agent-runtimes/settings.js";
import { authSettings } from "../auth/settings.js";
import { agentCapabilitySettings, capabilitySettings, toolCapabilitySettings } from "../capabilities/settings.js";
import { channelSettings } from "../channels/settings.js";
import { commandSettings } from "../chat/settings.js";
import { contextSettings } from "../context/settings.js";
import { cronSettings, heartbeatSettings } from "../cron/settings.js";
import { recordOf, Strings, section, wholeNumber } from "../decode.js";
import { agentMemorySettings, memorySettings } from "../embeddings/settings.js";
import { listenerSettings } from "../gateway/settings.js";
import { installSettings } from "../installs/settings.js";
import { mcpSettings } from "../mcp/settings.js";
import { agentModelSettings, LlmGrants, modelSettings } from "../models/settings.js";
import { NodeSettings } from "../nodes/settings.js";
import { agentPromptSettings, SkillSettings } from "../prompts/settings.js";
import { realtimeSettings } from "../realtime/settings.js";
import { sessionSettings } from "../sessions/settings.js";
import { auditSettings } from "../setup/settings.js";
import { storageSettings } from "../storage/settings.js";
import { telemetrySettings } from "../telemetry/settings.js";
import { turnSettings } from "../turns/settings.js";
import { workerSettings } from "../workers/settings.js";

/** The config keys that Chela acts on. Any other key is kept for plugins, and listed by `plugins doctor`. */

const policyFields = {
  profile: Schema.Literal("minimal", "coding", "messaging", "full"),
  allow: Strings,
  alsoAllow: Strings,
  deny: Strings,
};

const notBothLists = ({ allow, alsoAllow }: { allow?: ReadonlyArray<string>; alsoAllow?: ReadonlyArray<string> }) =>
  !(allow?.length && alsoAllow?.length) || {
    path: ["alsoAllow"],
    message: "cannot stand beside allow; move its entries into allow",
  };

const toolPolicy = section(policyFields).pipe(Schema.filter(notBothLists));

export type ToolPolicy = typeof toolPolicy.Type;

const agent = section({
  id: Schema.String,
  default: Schema.Boolean,
  workspace: Schema.String,
  agentDir: Schema.String,
  ...agentModelSettings,
  ...agentPromptSettings,
  ...agentMemorySettings,
  heartbeat: heartbeatSettings,
  tools: toolPolicy,
  tts: Schema.Unknown,
});

export type AgentSettings = typeof agent.Type;

export const Settings = section({
  plugins: section({
    enabled: Schema.Boolean,
    allow: Strings,
    deny: Strings,
    load: section({ paths: Strings }),
    slots: section({ memory: Schema.String, contextEngine: Schema.String }),
    // Each is decoded alone, as a `PluginEntry`, so that a bad one sets aside only its plugin.
    entries: recordOf(Schema.Unknown),
  }),
  tools: section({ ...policyFields, ...toolCapabilitySettings }).pipe(Schema.filter(notBothLists)),
  agents: section({
    defaults: section({
      workspace: Schema.String,
      ...modelSettings,
      ...turnSettings,
      ...contextSettings,
      ...agentPromptSettings,
      heartbeat: heartbeatSettings,
      ...agentRuntimeSettings,
      ...agentMemorySettings,
      ...agentCapabilitySettings,
      userTimezone: Schema.String,
    }),
    list: Schema.Array(agent),
    entries: recordOf(agent),
  }),
  gateway: section({
    ...listenerSettings,
    tools: section({ allow: Strings, deny: Strings }),
    nodes: NodeSettings,
    reload: section({ mode: Schema.Literal("hybrid", "hot", "restart", "off") }),
    drainTimeoutMs: wholeNumber(0, 3_600_000),
    remote: section({
      url: Schema.String,
      token: Schema.Unknown,
      password: Schema.Unknown,
      tlsFingerprint: Schema.String,
    }),
  }),
  storage: storageSettings,
  cron: cronSettings,
  mcp: mcpSettings,
  cloudWorkers: workerSettings,
  discovery: section({ mdns: section({ mode: Schema.Literal("off", "minimal", "full") }) }),
  hooks: section({ internal: section({ enabled: Schema.Boolean }) }),
  commands: section({ restart: Schema.Boolean, ...commandSettings }),
  security: section({ ...installSettings, ...auditSettings }),
  ...sessionSettings,
  ...telemetrySettings,
  skills: SkillSettings,
  ...channelSettings,
  ...authSettings,
  ...memorySettings,
  ...capabilitySettings,
  ...realtimeSettings,
  models: Schema.Unknown,
  secrets: Schema.Unknown,
  $schema: Schema.Unknown,
});

export type Settings = typeof Settings.Type;

const timeout = wholeNumber(1, 600_000);

/** `plugins.entries.<id>`. */
export const PluginEntry = section({
  enabled: Schema.Boolean,
  required: Schema.Boolean,
  config: recordOf(Schema.Unknown),
  llm: LlmGrants,
  hooks: section({
    allowPromptInjection: Schema.Boolean,
    allowConversationAccess: Schema.Boolean,
    timeoutMs: timeout,
    timeouts: recordOf(timeout),
  }),
  subagent: section({ allowModelOverride: Schema.Boolean, allowedModels: Strings }),
});

export type PluginEntry = typeof PluginEntry.Type;

export type HookSettings = NonNullable<PluginEntry["hooks"]>;
