import type { OpenClawPluginApi } from "../../../../../domain/contract/api.js";
import type { Open } from "../../../../../domain/contract/values.js";
import { normalizeUniqueStringEntries } from "../../coerce/lists.js";
import {
  type DefinedPluginEntry,
  type DefinePluginEntryOptions,
  definePluginEntry,
} from "../../entry/define-plugin-entry.js";
import type { ProviderAuthMethod } from "../../types/provider.js";
import { buildAuthMethod, type EntryAuthOptions, readManifestAuth } from "./auth.js";
import { asModelCatalog, buildCatalogs, type EntryCatalogOptions } from "./catalog.js";

/** Members that are not named here, such as hooks, are registered as they are. */
type EntryProvider = Open<{
  /** The default is the plugin's id. */
  id?: string;
  label: string;
  docsPath: string;
  aliases?: string[];
  hookAliases?: string[];
  /** Added to those of the API-key methods. */
  envVars?: string[];
  /** API-key methods. The default is the one that the manifest describes. */
  auth?: EntryAuthOptions[];
  /** Changes to the method that the manifest describes. */
  manifestAuth?: Partial<EntryAuthOptions>;
  /** Methods of other kinds, which follow the API-key methods. */
  extraAuth?: ProviderAuthMethod[];
  catalog: EntryCatalogOptions;
}>;

export interface SingleProviderPluginOptions
  extends Pick<DefinePluginEntryOptions, "id" | "name" | "description" | "kind" | "configSchema"> {
  /** The content of the plugin's `openclaw.plugin.json`. */
  manifest?: Open;
  provider?: EntryProvider | ((api: OpenClawPluginApi) => EntryProvider);
  /** Registers whatever else the plugin has, after the provider. */
  register?(api: OpenClawPluginApi): void;
}

const registerProvider = (api: OpenClawPluginApi, plugin: SingleProviderPluginOptions, given: EntryProvider): void => {
  const { id = plugin.id, label, docsPath, aliases, envVars: ownEnvVars = [], ...rest } = given;
  const { auth, manifestAuth, extraAuth = [], catalog, staticCatalog: _replaced, ...hooks } = rest;
  const { manifest } = plugin;
  const names = [id, ...(aliases ?? []), ...(given.hookAliases ?? [])];
  const catalogs = buildCatalogs({ id, names, manifest }, catalog);
  const keyMethods = auth ?? readManifestAuth(manifest, { id, label }, manifestAuth);
  const envVars = normalizeUniqueStringEntries([...ownEnvVars, ...keyMethods.map((method) => method.envVar)]);
  api.registerProvider({
    id,
    label,
    docsPath,
    ...(aliases && { aliases }),
    ...(envVars.length > 0 && { envVars }),
    auth: [...keyMethods.map((method) => buildAuthMethod({ id, label }, method)), ...extraAuth],
    ...catalogs,
    ...hooks,
  });
  api.registerModelCatalogProvider(asModelCatalog(id, catalogs));
};

/** The default export of a plugin that offers one model provider. */
export const defineSingleProviderPluginEntry = (options: SingleProviderPluginOptions): DefinedPluginEntry => {
  const { id, name, description, kind, configSchema } = options;
  return definePluginEntry({
    id,
    name,
    description,
    kind,
    configSchema,
    register(api) {
      const provider = typeof options.provider === "function" ? options.provider(api) : options.provider;
      if (provider) registerProvider(api, options, provider);
      return options.register?.(api);
    },
  });
};
