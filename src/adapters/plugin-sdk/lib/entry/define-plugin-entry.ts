import type {
  OpenClawPluginApi,
  OpenClawPluginConfigSchema,
  OpenClawPluginDefinition,
} from "../../../../domain/contract/api.js";
import { emptyPluginConfigSchema } from "../config-schema/plugin.js";
import { type Lazy, lazyValue } from "./lazy-value.js";

export interface DefinePluginEntryOptions
  extends Pick<OpenClawPluginDefinition, "kind" | "reload" | "nodeHostCommands" | "securityAuditCollectors"> {
  /** The same as the manifest's. */
  id: string;
  name: string;
  description: string;
  /** A function is called once, when the schema is first read. The default accepts no keys. */
  configSchema?: Lazy<OpenClawPluginConfigSchema>;
  /** The host awaits a returned promise. */
  register(api: OpenClawPluginApi): void;
}

export interface DefinedPluginEntry extends DefinePluginEntryOptions {
  readonly configSchema: OpenClawPluginConfigSchema;
}

/** The default export of a plugin that is not a channel. */
export const definePluginEntry = (options: DefinePluginEntryOptions): DefinedPluginEntry => {
  const { id, name, description, kind, reload, nodeHostCommands, securityAuditCollectors, register } = options;
  const schema = lazyValue(options.configSchema ?? emptyPluginConfigSchema);
  return {
    id,
    name,
    description,
    ...(kind && { kind }),
    ...(reload && { reload }),
    ...(nodeHostCommands && { nodeHostCommands }),
    ...(securityAuditCollectors && { securityAuditCollectors }),
    get configSchema() {
      return schema();
    },
    register,
  };
};
