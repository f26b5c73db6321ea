/** Setting up a server that the user runs: its address, a key and one model. */

import { withProfile } from "../../../../../domain/auth/config-edits.js";
import type { WizardPrompter } from "../../../../../domain/contract/channel-setup.js";
import type {
  ProviderAuthMethodNonInteractiveContext,
  ProviderAuthResult,
} from "../../../../../domain/contract/provider-hooks.js";
import type { OpenClawConfig } from "../../../../../domain/contract/values.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { normalizeBaseUrl } from "../../http/requests.js";
import { parseHttpUrl } from "../../network/hostnames.js";
import { normalizeOptionalSecretInput } from "../auth/key-input.js";
import { persistProviderApiKey } from "../auth/profiles.js";
import { applyProviderDefaultModel } from "../onboard/agent-models.js";
import { type ModelFacts, selfHostedModel } from "./defaults.js";

export interface SelfHostedSetup extends ModelFacts {
  providerId: string;
  providerLabel: string;
  defaultBaseUrl: string;
  defaultApiKeyEnvVar: string;
  modelPlaceholder: string;
}

/** The config names the key's variable. The key itself goes into a profile. */
const withServer = (
  config: OpenClawConfig,
  setup: SelfHostedSetup,
  baseUrl: string,
  modelId: string,
): OpenClawConfig => {
  const provider = {
    baseUrl: normalizeBaseUrl(baseUrl, setup.defaultBaseUrl),
    api: "openai-completions",
    apiKey: setup.defaultApiKeyEnvVar,
    models: [selfHostedModel(modelId, setup)],
  };
  const providers = { ...config.models?.providers, [setup.providerId]: provider };
  return { ...config, models: { mode: "merge", ...config.models, providers } };
};

type Asked = SelfHostedSetup & { cfg: OpenClawConfig; prompter: WizardPrompter };

const required = (value: string): string | undefined => (value?.trim() ? undefined : "Required");

export const promptAndConfigureOpenAICompatibleSelfHostedProvider = async (
  setup: Asked,
): Promise<ProviderAuthResult["profiles"][number] & { config: OpenClawConfig; modelId: string; modelRef: string }> => {
  const { prompter, providerId: provider, providerLabel: label, defaultBaseUrl } = setup;
  const baseUrl = await prompter.text({
    message: `${label} base URL`,
    initialValue: defaultBaseUrl,
    validate: (value) => (parseHttpUrl(value?.trim()) ? undefined : "Give an http:// or https:// URL."),
  });
  const key = await prompter.text({
    message: `${label} API key`,
    placeholder: "Any text, if the server asks for no key",
    validate: required,
    sensitive: true,
  });
  const question = { message: `${label} model`, placeholder: setup.modelPlaceholder, validate: required };
  const modelId = (await prompter.text(question)).trim();
  return {
    config: withServer(setup.cfg, setup, baseUrl, modelId),
    credential: { type: "api_key", provider, key: key.trim() },
    modelId,
    modelRef: `${provider}/${modelId}`,
    profileId: `${provider}:default`,
  };
};

export const promptAndConfigureOpenAICompatibleSelfHostedProviderAuth = async (
  setup: Asked,
): Promise<ProviderAuthResult> => {
  const { config, credential, modelRef, profileId } = await promptAndConfigureOpenAICompatibleSelfHostedProvider(setup);
  return { profiles: [{ profileId, credential }], configPatch: config, defaultModel: modelRef };
};

/** Reads `--custom-base-url`, `--custom-model-id` and `--custom-api-key`, and saves the key. */
export const configureOpenAICompatibleSelfHostedProviderNonInteractive = async (
  setup: SelfHostedSetup & { ctx: ProviderAuthMethodNonInteractiveContext },
): Promise<OpenClawConfig | null> => {
  const { ctx, providerId: provider, defaultApiKeyEnvVar: envVar } = setup;
  const modelId = normalizeOptionalString(ctx.opts.customModelId);
  if (!modelId) {
    ctx.runtime.error(
      `${setup.providerLabel} needs a model. Give --custom-model-id, such as ${setup.modelPlaceholder}.`,
    );
    ctx.runtime.exit(1);
    return null;
  }
  const flagValue = normalizeOptionalSecretInput(ctx.opts.customApiKey);
  const resolved = await ctx.resolveApiKey({
    provider,
    flagValue,
    flagName: "--custom-api-key",
    envVar,
    envVarName: envVar,
  });
  if (!resolved) return null;
  const profileId = `${provider}:default`;
  if (!(await persistProviderApiKey(ctx, profileId, { provider, resolved }))) return null;
  const server = withServer(ctx.config, setup, ctx.opts.customBaseUrl, modelId);
  const config = withProfile(server, { profileId, provider, mode: "api_key" });
  return applyProviderDefaultModel(config, `${provider}/${modelId}`);
};
