import type { OpenClawPluginApi, RegistrationMode } from "../../../../domain/contract/api.js";
import type { ChannelConfigSchema, ChannelPlugin } from "../../../../domain/contract/channels.js";
import type { PluginRuntime } from "../../../../domain/contract/runtime.js";
import type { Awaitable } from "../../../../domain/contract/values.js";
import { emptyChannelConfigSchema } from "../config-schema/channel.js";
import { type Lazy, lazyValue } from "./lazy-value.js";

export interface DefineChannelPluginEntryOptions<Plugin> {
  id: string;
  name: string;
  description: string;
  plugin: Plugin;
  /** A function is called once, when the schema is first read. The default is the channel's own schema. */
  configSchema?: Lazy<ChannelConfigSchema>;
  setRuntime?(runtime: PluginRuntime): void;
  /** Command descriptors, which help shows without loading the rest. */
  registerCliMetadata?(api: OpenClawPluginApi): void;
  /** Tools, routes and services. */
  registerFull?(api: OpenClawPluginApi): void;
  /** Providers, which discovery lists without starting anything. */
  registerCapabilities?(api: OpenClawPluginApi): void;
}

export interface DefinedChannelPluginEntry<Plugin> {
  id: string;
  name: string;
  description: string;
  readonly configSchema: ChannelConfigSchema;
  register(api: OpenClawPluginApi): Awaitable<void>;
  channelPlugin: Plugin;
  setChannelRuntime?(runtime: PluginRuntime): void;
}

type Step = "channel" | "runtime" | "cli" | "full" | "capabilities";

const STEPS: Record<RegistrationMode, ReadonlyArray<Step>> = {
  full: ["channel", "runtime", "cli", "full", "capabilities"],
  discovery: ["channel", "runtime", "cli", "capabilities"],
  "tool-discovery": ["full", "capabilities"],
  "setup-only": ["channel", "runtime"],
  "setup-runtime": ["channel", "runtime"],
  "cli-metadata": ["cli"],
};

const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === "function";

/** Each step waits for the one before it. The run stays synchronous for as long as the steps do. */
const inTurn = ([step, ...rest]: ReadonlyArray<() => unknown>): Awaitable<void> => {
  if (!step) return;
  const result = step();
  return isThenable(result) ? Promise.resolve(result).then(() => inTurn(rest)) : inTurn(rest);
};

/** Calls what the registration mode is for. `plugin` is asked for only in a mode that registers the channel. */
export const registerByMode = (
  api: OpenClawPluginApi,
  plugin: () => ChannelPlugin,
  callbacks: Omit<DefineChannelPluginEntryOptions<unknown>, "plugin">,
): Awaitable<void> => {
  const steps: Record<Step, () => unknown> = {
    channel: () => api.registerChannel({ plugin: plugin() }),
    runtime: () => callbacks.setRuntime?.(api.runtime),
    cli: () => callbacks.registerCliMetadata?.(api),
    full: () => callbacks.registerFull?.(api),
    capabilities: () => callbacks.registerCapabilities?.(api),
  };
  // An author's hand-made `api` may have no mode. It gets what every channel load has in common.
  return inTurn((STEPS[api.registrationMode] ?? STEPS["setup-only"]).map((step) => steps[step]));
};

/** The default export of a channel plugin. It registers the channel, and calls what the registration mode is for. */
export const defineChannelPluginEntry = <Plugin>(
  options: DefineChannelPluginEntryOptions<Plugin>,
): DefinedChannelPluginEntry<Plugin> => {
  const { id, name, description, setRuntime } = options;
  const plugin = options.plugin as ChannelPlugin;
  const schema = lazyValue(options.configSchema ?? (() => plugin.configSchema ?? emptyChannelConfigSchema()));
  return {
    id,
    name,
    description,
    get configSchema() {
      return schema();
    },
    register: (api) => registerByMode(api, () => plugin, options),
    channelPlugin: options.plugin,
    ...(setRuntime && { setChannelRuntime: setRuntime }),
  };
};

/** The default export of a set-up entry, which the host loads while the channel is disabled or not yet configured. */
export const defineSetupPluginEntry = <Plugin>(plugin: Plugin): { plugin: Plugin } => ({ plugin });
