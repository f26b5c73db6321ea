import { withProfile as applyAuthProfileConfig } from "../../../../../domain/auth/config-edits.js";
import type { Open, OpenClawConfig } from "../../../../../domain/contract/values.js";
import { normalizeUniqueStringEntries } from "../../coerce/lists.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import type { ProviderAuthMethod } from "../../types/provider.js";
import { hasPrimaryModel, selectModel, withAgentDefaults, withAgentModelAliases } from "../onboard/agent-models.js";
import { type AuthContext, captureApiKey, type KeyRequest } from "./capture.js";
import { normalizeOptionalSecretInput } from "./key-input.js";

export interface ApiKeyAuthOptions extends KeyRequest {
  methodId: string;
  label: string;
  hint?: string;
  wizard?: Open;
  flagName: `--${string}`;
  /** The default is `<providerId>:default`. */
  profileId?: string;
  /** Saves the key under each of these, for the provider that is named before the colon. */
  profileIds?: string[];
  /** `false` keeps unattended setup from reusing a saved profile. */
  allowProfile?: boolean;
  metadata?: Record<string, string>;
  defaultModel?: string;
  preserveExistingPrimary?: boolean;
  applyConfig?(config: OpenClawConfig): OpenClawConfig;
  /** Chooses a model that the key can use. If it fails, `defaultModel` stands. */
  resolveDefaultModel?(params: {
    apiKey: string;
    config: OpenClawConfig;
    signal?: AbortSignal;
  }): Promise<string | undefined>;
}

type UnattendedContext = Open<{
  config: OpenClawConfig;
  opts?: Open;
  resolveApiKey(request: Open): Promise<{ key: string; source: "profile" | "env" | "flag" } | null>;
}>;

const profilesOf = (options: ApiKeyAuthOptions): { profileId: string; provider: string }[] => {
  const listed = normalizeUniqueStringEntries(options.profileIds);
  const ids =
    listed.length > 0 ? listed : [normalizeOptionalString(options.profileId) ?? `${options.providerId}:default`];
  return ids.map((profileId) => ({ profileId, provider: profileId.split(":")[0]?.trim() || options.providerId }));
};

const chooseModel = async (
  options: ApiKeyAuthOptions,
  params: { apiKey: string; config: OpenClawConfig; signal?: AbortSignal },
): Promise<string | undefined> => {
  if (!options.resolveDefaultModel) return options.defaultModel;
  try {
    return await options.resolveDefaultModel(params);
  } catch {
    params.signal?.throwIfAborted();
    return options.defaultModel;
  }
};

const withPrimaryModel = (config: OpenClawConfig, model: string): OpenClawConfig =>
  withAgentDefaults(config, {
    model: selectModel(config, model),
    models: withAgentModelAliases(config.agents?.defaults?.models, [model]),
  });

const signIn = async (options: ApiKeyAuthOptions, ctx: AuthContext): Promise<Open> => {
  const { config, signal } = ctx;
  const { apiKey, stored } = await captureApiKey(ctx, options);
  const defaultModel = await chooseModel(options, { apiKey, config, ...(signal && { signal }) });
  return {
    profiles: profilesOf(options).map(({ profileId, provider }) => ({
      profileId,
      credential: { type: "api_key", provider, ...stored, ...(options.metadata && { metadata: options.metadata }) },
    })),
    ...(options.applyConfig && { configPatch: options.applyConfig(config) }),
    ...(defaultModel && { defaultModel }),
  };
};

const findKey = (options: ApiKeyAuthOptions, ctx: UnattendedContext): ReturnType<UnattendedContext["resolveApiKey"]> =>
  ctx.resolveApiKey({
    provider: options.providerId,
    flagValue: normalizeOptionalSecretInput(ctx.opts?.[options.optionKey]),
    flagName: options.flagName,
    envVar: options.envVar,
    ...(options.allowProfile === false && { allowProfile: false }),
  });

const signInUnattended = async (options: ApiKeyAuthOptions, ctx: UnattendedContext): Promise<OpenClawConfig | null> => {
  const found = await findKey(options, ctx);
  if (!found) return null;
  if (found.source !== "profile") {
    const message =
      "createProviderApiKeyAuthMethod: runNonInteractive cannot save a new key, because Chela has no store of auth " +
      `profiles. Set ${options.envVar}, or models.providers.${options.providerId}.apiKey.`;
    throw Object.assign(new Error(message), { code: "sdk_symbol_missing" });
  }
  const listed = profilesOf(options).reduce(
    (config, profile) => applyAuthProfileConfig(config, { ...profile, mode: "api_key" }),
    ctx.config,
  );
  const config = options.applyConfig?.(listed) ?? listed;
  const model = await chooseModel(options, { apiKey: found.key, config: ctx.config });
  if (!model || (options.preserveExistingPrimary && hasPrimaryModel(config))) return config;
  return withPrimaryModel(config, model);
};

/** A member of a provider's `auth`, for signing in with an API key. */
export const createProviderApiKeyAuthMethod = (options: ApiKeyAuthOptions): ProviderAuthMethod => ({
  id: options.methodId,
  label: options.label,
  hint: options.hint,
  kind: "api_key",
  starterModel: options.defaultModel,
  wizard: options.wizard,
  run: (ctx: AuthContext) => signIn(options, ctx),
  validateNonInteractive: async (ctx: UnattendedContext) => Boolean(await findKey(options, ctx)),
  runNonInteractive: (ctx: UnattendedContext) => signInUnattended(options, ctx),
});
