import type { Static, TSchema } from "typebox";
import type { OpenClawPluginApi } from "../../domain/contract/api.js";
import type {
  AgentToolUpdateCallback,
  AnyAgentTool,
  OpenClawPluginToolContext,
  OpenClawPluginToolFactory,
} from "../../domain/contract/tools.js";
import type { JsonSchemaObject, Open, Untyped } from "../../domain/contract/values.js";
import { isRecord } from "../../domain/data.js";
import { emptyJsonSchema } from "./lib/config-schema/parsers.js";
import { buildJsonPluginConfigSchema } from "./lib/config-schema/plugin.js";
import { type DefinedPluginEntry, definePluginEntry } from "./lib/entry/define-plugin-entry.js";
import { jsonResult, textResult } from "./tool-results.js";

/** Registered, so that any copy of the SDK, OpenClaw's included, reads the metadata of any other. */
export const toolPluginMetadataSymbol: unique symbol = Symbol.for("openclaw.plugin-sdk.tool-plugin.metadata");

/** A schema from `@sinclair/typebox` carries its type in `static`. */
type ValueOf<Schema extends TSchema> = Schema extends { static: infer Value } ? Value : Static<Schema>;

type ConfigOf<Schema> = Schema extends TSchema ? ValueOf<Schema> : Record<string, never>;

export interface ToolPluginExecutionContext {
  api: OpenClawPluginApi;
  toolCallId: string;
  signal?: AbortSignal;
  onUpdate?: AgentToolUpdateCallback;
}

export interface ToolPluginFactoryContext<Config> {
  api: OpenClawPluginApi;
  config: Config;
  toolContext: OpenClawPluginToolContext;
}

export type ToolPluginToolDefinition<Config, Parameters extends TSchema> = {
  name: string;
  /** The default is `name`. */
  label?: string;
  description: string;
  parameters: Parameters;
  optional?: boolean;
} & (
  | {
      /** Returns text or a JSON value. The result holds it in `details`, which `outputSchema` describes. */
      execute: (params: ValueOf<Parameters>, config: Config, context: ToolPluginExecutionContext) => unknown;
      outputSchema?: TSchema;
      factory?: never;
    }
  | {
      /** Builds the tool anew for each run, or leaves it out. */
      factory: (context: ToolPluginFactoryContext<Config>) => ReturnType<OpenClawPluginToolFactory>;
      outputSchema?: never;
      execute?: never;
    }
);

/** A definition whose types `tool()` has checked and forgotten, so that unlike tools fit in one list. */
type DefinedTool = ToolPluginToolDefinition<Untyped, Untyped> & { label: string };

export interface ToolPluginStaticToolMetadata {
  name: string;
  label: string;
  description: string;
  parameters: JsonSchemaObject;
  outputSchema?: JsonSchemaObject;
  optional?: boolean;
}

/** All that the manifest says of a tool plugin. It is read without calling `register`. */
export interface ToolPluginMetadata {
  id: string;
  name: string;
  description: string;
  activation: Open<{ onStartup?: boolean }>;
  configSchema: JsonSchemaObject;
  tools: ToolPluginStaticToolMetadata[];
}

export interface DefineToolPluginOptions<ConfigSchema extends TSchema | undefined = undefined> {
  id: string;
  name: string;
  description: string;
  /** The default is to load at start-up. */
  activation?: ToolPluginMetadata["activation"];
  /** The default accepts no keys. */
  configSchema?: ConfigSchema;
  tools(
    tool: <Parameters extends TSchema>(
      definition: ToolPluginToolDefinition<ConfigOf<ConfigSchema>, Parameters>,
    ) => DefinedTool,
  ): readonly DefinedTool[];
}

export type DefinedToolPluginEntry = DefinedPluginEntry & { [toolPluginMetadataSymbol]: ToolPluginMetadata };

const describeTool = (tool: DefinedTool): ToolPluginStaticToolMetadata => ({
  name: tool.name,
  label: tool.label,
  description: tool.description,
  parameters: tool.parameters,
  ...(tool.outputSchema && { outputSchema: tool.outputSchema as JsonSchemaObject }),
});

const registerTool = (api: OpenClawPluginApi, tool: DefinedTool): void => {
  const { name, execute, factory } = tool;
  const config = api.pluginConfig ?? {};
  const options = tool.optional ? { optional: true } : undefined;
  if (factory) {
    api.registerTool((toolContext) => factory({ api, config, toolContext }), { name, ...options });
    return;
  }
  if (!execute) throw new TypeError(`The tool "${name}" has nothing to run. Give it an execute or a factory function.`);
  const run: AnyAgentTool["execute"] = async (toolCallId, params, signal, onUpdate) => {
    const value = await execute(params, config, { api, toolCallId, signal, onUpdate });
    return typeof value === "string" ? textResult(value, value) : jsonResult(value);
  };
  api.registerTool({ ...describeTool(tool), execute: run }, options);
};

/** The default export of a plugin that only adds tools. */
export const defineToolPlugin = <ConfigSchema extends TSchema | undefined = undefined>(
  options: DefineToolPluginOptions<ConfigSchema>,
): DefinedToolPluginEntry => {
  const { id, name, description, activation = { onStartup: true } } = options;
  const tools = options.tools((tool) => ({ ...tool, label: tool.label ?? tool.name }) as DefinedTool);
  const configSchema = buildJsonPluginConfigSchema(options.configSchema ?? emptyJsonSchema());
  const metadata: ToolPluginMetadata = {
    id,
    name,
    description,
    activation,
    configSchema: configSchema.jsonSchema,
    tools: tools.map((tool) => ({ ...describeTool(tool), ...(tool.optional && { optional: true }) })),
  };
  const register = (api: OpenClawPluginApi): void => {
    for (const tool of tools) registerTool(api, tool);
  };
  const entry = definePluginEntry({ id, name, description, configSchema, register });
  return Object.defineProperty(entry, toolPluginMetadataSymbol, { value: metadata }) as DefinedToolPluginEntry;
};

export const getToolPluginMetadata = (entry: unknown): ToolPluginMetadata | undefined =>
  isRecord(entry) ? (entry as Partial<DefinedToolPluginEntry>)[toolPluginMetadataSymbol] : undefined;
