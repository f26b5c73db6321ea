/** Compiled and never run: plugins as their authors write them. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { type AnyAgentTool, type ClawdbotConfig, jsonResult, readStringParam } from "openclaw/plugin-sdk";
import {
  buildChannelConfigSchema,
  type ChannelPlugin,
  defineChannelPluginEntry,
} from "openclaw/plugin-sdk/channel-core";
import { optionalStringEnum, stringEnum } from "openclaw/plugin-sdk/core";
import {
  buildJsonPluginConfigSchema,
  buildPluginConfigSchema,
  definePluginEntry,
  type OpenClawPluginService,
  type PluginAgentTurnPrepareResult,
  type PluginCommandContext,
  type PluginNextTurnInjection,
  type ProviderAuthContext,
  type ProviderAuthResult,
} from "openclaw/plugin-sdk/plugin-entry";
import { createPluginRuntimeStore, type PluginRuntime } from "openclaw/plugin-sdk/runtime-store";
import { defineToolPlugin } from "openclaw/plugin-sdk/tool-plugin";
import { Type } from "typebox";
import { z } from "zod";
import { z as z3 } from "zod/v3";

export const identity = { id: "notes", name: "Notes", description: "Keeps notes" };
const store = createPluginRuntimeStore<PluginRuntime>({ pluginId: "notes", errorMessage: "Notes has not started" });

const search: AnyAgentTool = {
  name: "notes_search",
  label: "Search notes",
  description: "Finds notes",
  parameters: Type.Object({ query: Type.String() }),
  async execute(_id, params: Record<string, unknown>) {
    return jsonResult({ query: readStringParam(params, "query", { required: true }).toLowerCase() });
  },
};

const sync: OpenClawPluginService = { id: "sync", start: ({ logger, stateDir }) => logger.info(stateDir) };
const reminder: PluginNextTurnInjection = { sessionKey: "main", text: "Check the notes" };
const portOf = (config: ClawdbotConfig): number | undefined => config.gateway?.port;
const signIn = async (_context: ProviderAuthContext): Promise<ProviderAuthResult> => ({ profiles: [] });

export const notes = definePluginEntry({
  ...identity,
  configSchema: () => buildPluginConfigSchema(z.object({ folder: z.string().optional() })),
  async register(api) {
    store.setRuntime(api.runtime);
    api.registerTool(search, { optional: true });
    api.registerTool((context) => (context.sandboxed ? null : [search]), { names: [search.name] });
    api.registerService(sync);
    api.registerProvider({
      id: "notes",
      label: "Notes",
      auth: [{ id: "web", label: "Web", kind: "oauth", run: signIn }],
    });
    api.registerCommand({
      name: "notes",
      description: "Lists notes",
      handler: (context: PluginCommandContext) => ({ text: context.args }),
    });
    api.registerGatewayMethod("notes.port", ({ respond }) => respond(true, portOf(api.config)));
    api.registerHttpRoute({
      path: "/notes",
      auth: "gateway",
      handler: (request: IncomingMessage, response: ServerResponse) => void response.end(request.url),
    });
    api.on("before_tool_call", (event) => (event.toolName === "exec" ? { block: true } : undefined), { priority: 10 });
    api.on("agent_turn_prepare", (): PluginAgentTurnPrepareResult => ({ prependContext: "Be brief" }));
    await api.session.workflow.enqueueNextTurnInjection(reminder);
  },
});

export const quotes = defineToolPlugin({
  ...identity,
  configSchema: Type.Object({ apiKey: Type.String(), retries: Type.Optional(Type.Number()) }),
  tools: (tool) => [
    tool({
      name: "quote",
      description: "Fetches a quote",
      parameters: Type.Object({ side: stringEnum(["bid", "ask"]), unit: optionalStringEnum(["usd"]) }),
      execute: ({ side, unit }, { apiKey, retries = 0 }, { signal }) => {
        signal?.throwIfAborted();
        return [side satisfies "bid" | "ask", unit satisfies "usd" | undefined, apiKey.length + retries];
      },
    }),
    tool({
      name: "older_typebox",
      description: "Has a schema in the manner of @sinclair/typebox",
      parameters: { type: "object" } as { type: "object"; static: { count: number } },
      execute: ({ count }) => count.toFixed(),
    }),
    tool({
      name: "search",
      description: "Searches",
      parameters: Type.Object({}),
      factory: ({ config }) => (config.apiKey ? search : null),
    }),
  ],
});

const channel: ChannelPlugin<{ token: string }> = {
  id: "chat",
  meta: { id: "chat", label: "Chat", selectionLabel: "Chat", docsPath: "/chat", blurb: "A chat" },
  capabilities: { chatTypes: ["direct"] },
  config: { listAccountIds: () => ["default"], resolveAccount: (config) => ({ token: config.channels?.chat?.token }) },
  configSchema: buildChannelConfigSchema(z3.object({ token: z3.string() })),
};

export const chat = defineChannelPluginEntry({ ...identity, plugin: channel, setRuntime: store.setRuntime });
export const fromTypeBox = buildJsonPluginConfigSchema(Type.Object({ folder: Type.String() }));
