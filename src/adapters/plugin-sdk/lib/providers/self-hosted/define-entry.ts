import type {
  ProviderAuthContext,
  ProviderAuthMethodNonInteractiveContext,
} from "../../../../../domain/contract/provider-hooks.js";
import type { Open } from "../../../../../domain/contract/values.js";
import { type DefinedPluginEntry, definePluginEntry } from "../../entry/define-plugin-entry.js";
import type { CatalogContext } from "../types.js";

interface SelfHostedOptions {
  id: string;
  label: string;
  hint: string;
  groupHint: string;
  defaultBaseUrl: string;
  apiKeyEnvVar: string;
  modelPlaceholder: string;
  /** More members for the provider, such as hooks. */
  overrides?: Open;
}

/** The default export of a plugin for an OpenAI-compatible server that the user runs. Its workings load on first use. */
export const defineSelfHostedOpenAICompatibleProvider = (options: SelfHostedOptions): DefinedPluginEntry => {
  const { id, label, hint, groupHint, defaultBaseUrl, apiKeyEnvVar, modelPlaceholder } = options;
  const setup = {
    providerId: id,
    providerLabel: label,
    defaultBaseUrl,
    defaultApiKeyEnvVar: apiKeyEnvVar,
    modelPlaceholder,
  };
  const method = {
    id: "custom",
    kind: "custom" as const,
    label,
    hint,
    run: async ({ config: cfg, prompter }: ProviderAuthContext) =>
      (await import("./setup.js")).promptAndConfigureOpenAICompatibleSelfHostedProviderAuth({
        ...setup,
        cfg,
        prompter,
      }),
    runNonInteractive: async (ctx: ProviderAuthMethodNonInteractiveContext) =>
      (await import("./setup.js")).configureOpenAICompatibleSelfHostedProviderNonInteractive({ ...setup, ctx }),
  };
  const run = async (ctx: CatalogContext): Promise<Open | null> => {
    const discovery = await import("./discover.js");
    return discovery.discoverOpenAICompatibleSelfHostedProvider({
      ctx,
      providerId: id,
      buildProvider: async ({ apiKey, baseUrl = defaultBaseUrl }) => ({
        baseUrl,
        api: "openai-completions",
        models: await discovery.discoverOpenAICompatibleLocalModels({ baseUrl, apiKey, label, signal: ctx.signal }),
      }),
    });
  };
  const choice = { choiceId: id, choiceLabel: label, choiceHint: hint, groupId: id, groupLabel: label, groupHint };
  return definePluginEntry({
    id,
    name: `${label} Provider`,
    description: `Models from a ${label} server`,
    register: (api) =>
      api.registerProvider({
        ...options.overrides,
        id,
        label,
        docsPath: `/providers/${id}`,
        envVars: [apiKeyEnvVar],
        auth: [method],
        catalog: { order: "late", run },
        wizard: { setup: { ...choice, methodId: method.id } },
      }),
  });
};
