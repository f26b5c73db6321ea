/** Entries that name their parts by file, so that each mode loads only what it uses. */
import type { OpenClawPluginApi } from "../../../../domain/contract/api.js";
import type {
  ChannelConfigSchema,
  ChannelOutboundAdapter,
  ChannelPlugin,
} from "../../../../domain/contract/channels.js";
import type { PluginRuntime } from "../../../../domain/contract/runtime.js";
import type { Awaitable, Open, Untyped } from "../../../../domain/contract/values.js";
import { emptyChannelConfigSchema } from "../config-schema/channel.js";
import { type DefineChannelPluginEntryOptions, registerByMode } from "./define-channel-entry.js";
import { type BundledEntryModuleRef, loadBundledEntryExportSync } from "./facade.js";
import { lazyValue } from "./lazy-value.js";

interface Parts {
  importMetaUrl: string;
  plugin: BundledEntryModuleRef;
  secrets?: BundledEntryModuleRef;
  /** A function that takes `api.runtime`. */
  runtime?: BundledEntryModuleRef;
}

export type BundledChannelEntryFeatures = { accountInspect?: boolean };

export type BundledChannelSetupEntryFeatures = { legacyStateMigrations?: boolean; legacySessionSurfaces?: boolean };

interface EntryOptions extends Parts, Omit<DefineChannelPluginEntryOptions<unknown>, "plugin" | "setRuntime"> {
  outbound?: BundledEntryModuleRef;
  accountInspect?: BundledEntryModuleRef;
  features?: BundledChannelEntryFeatures;
}

interface SetupEntryOptions extends Parts {
  legacyStateMigrations?: BundledEntryModuleRef;
  legacySessionSurface?: BundledEntryModuleRef;
  /** Routes and gateway methods that must answer before the full entry has loaded. It runs in `setup-runtime` only. */
  registerSetupRuntime?(api: OpenClawPluginApi): void;
  features?: BundledChannelSetupEntryFeatures;
}

export interface BundledChannelEntryContract<Plugin = ChannelPlugin> {
  kind: "bundled-channel-entry";
  /** What registering the channel loads, so that the host can compile it beforehand. */
  channelFiles: string[];
  id: string;
  name: string;
  description: string;
  readonly configSchema: ChannelConfigSchema;
  features?: BundledChannelEntryFeatures;
  register(api: OpenClawPluginApi): Awaitable<void>;
  loadChannelPlugin(): Plugin;
  loadChannelOutbound?(): ChannelOutboundAdapter;
  loadChannelSecrets?(): Open;
  loadChannelAccountInspector?(): Untyped;
  setChannelRuntime?(runtime: PluginRuntime): void;
}

export interface BundledChannelSetupEntryContract<Plugin = ChannelPlugin>
  extends Pick<SetupEntryOptions, "registerSetupRuntime" | "features"> {
  kind: "bundled-channel-setup-entry";
  /** What registering the channel loads, so that the host can compile it beforehand. */
  channelFiles: string[];
  loadSetupPlugin(): Plugin;
  loadSetupSecrets?(): Open;
  loadLegacyStateMigrationDetector?(): Untyped;
  loadLegacySessionSurface?(): Open;
  setChannelRuntime?(runtime: PluginRuntime): void;
}

const loadersFor = ({ importMetaUrl, plugin, runtime }: Parts) => {
  const loader =
    (reference: BundledEntryModuleRef) =>
    <Value>(): Value =>
      loadBundledEntryExportSync(importMetaUrl, reference);
  const setChannelRuntime =
    runtime && ((given: PluginRuntime) => loader(runtime)<(runtime: PluginRuntime) => void>()(given));
  return { loader, setChannelRuntime, channelFiles: [plugin.specifier, ...(runtime ? [runtime.specifier] : [])] };
};

export const defineBundledChannelEntry = <Plugin = ChannelPlugin>(
  options: EntryOptions,
): BundledChannelEntryContract<Plugin> => {
  const { id, name, description, plugin, outbound, secrets, accountInspect, features } = options;
  const { loader, setChannelRuntime, channelFiles } = loadersFor(options);
  const schema = lazyValue(options.configSchema ?? emptyChannelConfigSchema);
  return {
    kind: "bundled-channel-entry",
    channelFiles,
    id,
    name,
    description,
    get configSchema() {
      return schema();
    },
    ...((features || accountInspect) && { features: { ...features, ...(accountInspect && { accountInspect: true }) } }),
    register: (api) => registerByMode(api, loader(plugin), { ...options, setRuntime: setChannelRuntime }),
    loadChannelPlugin: loader(plugin),
    ...(outbound && { loadChannelOutbound: loader(outbound) }),
    ...(secrets && { loadChannelSecrets: loader(secrets) }),
    ...(accountInspect && { loadChannelAccountInspector: loader(accountInspect) }),
    ...(setChannelRuntime && { setChannelRuntime }),
  };
};

export const defineBundledChannelSetupEntry = <Plugin = ChannelPlugin>(
  options: SetupEntryOptions,
): BundledChannelSetupEntryContract<Plugin> => {
  const { plugin, secrets, legacyStateMigrations, legacySessionSurface, registerSetupRuntime, features } = options;
  const { loader, setChannelRuntime, channelFiles } = loadersFor(options);
  return {
    kind: "bundled-channel-setup-entry",
    channelFiles,
    loadSetupPlugin: loader(plugin),
    ...(secrets && { loadSetupSecrets: loader(secrets) }),
    ...(legacyStateMigrations && { loadLegacyStateMigrationDetector: loader(legacyStateMigrations) }),
    ...(legacySessionSurface && { loadLegacySessionSurface: loader(legacySessionSurface) }),
    ...(setChannelRuntime && { setChannelRuntime }),
    ...(registerSetupRuntime && { registerSetupRuntime }),
    ...(features && { features }),
  };
};
