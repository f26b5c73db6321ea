import { withProfile } from "../../../../../domain/auth/config-edits.js";
import type { Open, OpenClawConfig, SecretInput } from "../../../../../domain/contract/values.js";
import { normalizeUniqueStringEntries } from "../../coerce/lists.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { coerceSecretRef } from "../../credentials/secret-input.js";
import type { ProviderAuthMethod } from "../../types/provider.js";
import { hasPrimaryModel, selectModel, withAgentDefaults, withAgentModelAliases } from "../onboard/agent-models.js";
import { type AuthContext, type CapturedKey, captureProviderApiKey, readEnv } from "./capture.js";
import { buildApiKeyCredential, envRef } from "./credentials.js";
import { normalizeOptionalSecretInput } from "./key-input.js";
import { persistProviderApiKey } from "./profiles.js";

export interface ApiKeyAuthOptions {
  providerId: string;
  /** The member of `opts` that the provider's own flag fills. */
  optionKey: string;
  envVar: string;
  promptMessage: string;
  /** The providers for which a given key is taken. The default is `providerId`. */
  expectedProviders?: string[];
  noteMessage?: string;
  noteTitle?: string;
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

/** A key from a flag that is to be saved as a reference is saved as one to the provider's variable. */
const toStore = (options: ApiKeyAuthOptions, ctx: AuthContext, { input, mode }: CapturedKey): SecretInput => {
  if (mode !== "ref" || coerceSecretRef(input)) return input;
  if (readEnv(ctx, options.envVar)) return envRef(ctx.config, options.envVar);
  throw new Error(`The key is to be saved as a reference to ${options.envVar}, which is not set. Set it first.`);
};

const signIn = async (options: ApiKeyAuthOptions, ctx: AuthContext): Promise<Open> => {
  const { config, signal, opts } = ctx;
  const own = normalizeOptionalSecretInput(opts?.[options.optionKey]);
  const captured = await captureProviderApiKey(ctx, {
    ...options,
    provider: options.providerId,
    envLabel: options.envVar,
    token: own ?? normalizeOptionalSecretInput(opts?.token),
    tokenProvider: own ? options.providerId : opts?.tokenProvider,
  });
  const { apiKey, mode: secretInputMode } = captured;
  const input = toStore(options, ctx, captured);
  const defaultModel = await chooseModel(options, { apiKey, config, ...(signal && { signal }) });
  return {
    profiles: profilesOf(options).map(({ profileId, provider }) => ({
      profileId,
      credential: buildApiKeyCredential(provider, input, options.metadata, { secretInputMode }),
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
  for (const { profileId, provider } of profilesOf(options)) {
    const isSaved = await persistProviderApiKey(ctx, profileId, {
      provider,
      resolved: found,
      metadata: options.metadata,
    });
    if (!isSaved) return null;
  }
  const listed = profilesOf(options).reduce(
    (config, profile) => withProfile(config, { ...profile, mode: "api_key" }),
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
