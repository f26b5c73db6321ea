/** Choosing among the providers of one capability, for a plugin that keeps its own list. */
import { asNonArrayRecord } from "../coerce/records.js";
import { normalizeOptionalString } from "../coerce/strings.js";

type Settings = Record<string, unknown>;

interface Selectable {
  id: string;
  /** The lowest wins, where the user names none. */
  autoSelectOrder?: number;
}

interface Choice<Provider> {
  configuredProviderId?: string;
  getConfiguredProvider(providerId: string | undefined): Provider | undefined;
  listProviders(): Iterable<Provider>;
}

const LAST = Number.MAX_SAFE_INTEGER;

const candidatesOf = <Provider extends Selectable>(choice: Choice<Provider>, named: string | undefined): Provider[] =>
  named
    ? [choice.getConfiguredProvider(named)].flatMap((provider) => (provider ? [provider] : []))
    : [...choice.listProviders()].sort((a, b) => (a.autoSelectOrder ?? LAST) - (b.autoSelectOrder ?? LAST));

export const selectConfiguredOrAutoProvider = <Provider extends Selectable>(
  choice: Choice<Provider>,
): { configuredProviderId?: string; missingConfiguredProvider: boolean; provider: Provider | undefined } => {
  const configuredProviderId = normalizeOptionalString(choice.configuredProviderId);
  const [provider] = candidatesOf(choice, configuredProviderId);
  return { configuredProviderId, missingConfiguredProvider: Boolean(configuredProviderId) && !provider, provider };
};

/** Settings under the name that the user chose the provider by win over those under its id. */
export const resolveProviderRawConfig = (params: {
  providerId: string;
  configuredProviderId?: string;
  providerConfigs?: Record<string, Settings | undefined>;
}): Settings => ({
  ...asNonArrayRecord(params.providerConfigs?.[params.providerId]),
  ...asNonArrayRecord(params.providerConfigs?.[params.configuredProviderId ?? params.providerId]),
});

type Resolved<Provider, Config> = { configuredProviderId?: string } & (
  | { ok: true; provider: Provider; providerConfig: Config }
  | { ok: false; code: string; provider?: Provider }
);

/** The named provider, or else the first that is configured. It never falls back from a named one. */
export const resolveConfiguredCapabilityProvider = <Config, Whole, Provider extends Selectable>(
  params: Choice<Provider> & {
    providerConfigs?: Record<string, Settings | undefined>;
    cfg: Whole | undefined;
    cfgForResolve: Whole;
    isProviderAvailable?(params: { provider: Provider }): boolean;
    resolveProviderConfig(params: { provider: Provider; cfg: Whole; rawConfig: Settings }): Config;
    isProviderConfigured(params: { provider: Provider; cfg: Whole | undefined; providerConfig: Config }): boolean;
  },
): Resolved<Provider, Config> => {
  const configuredProviderId = normalizeOptionalString(params.configuredProviderId);
  const candidates = candidatesOf(params, configuredProviderId);
  if (candidates.length === 0) {
    const code = configuredProviderId ? "missing-configured-provider" : "no-registered-provider";
    return { ok: false, code, configuredProviderId };
  }
  const available: Provider[] = [];
  for (const provider of candidates) {
    if (!configuredProviderId && params.isProviderAvailable?.({ provider }) === false) continue;
    available.push(provider);
    const rawConfig = resolveProviderRawConfig({ ...params, providerId: provider.id, configuredProviderId });
    const providerConfig = params.resolveProviderConfig({ provider, cfg: params.cfgForResolve, rawConfig });
    const isConfigured = params.isProviderConfigured({ provider, cfg: params.cfg, providerConfig });
    if (isConfigured) return { ok: true, configuredProviderId, provider, providerConfig };
  }
  const code = available.length > 0 ? "provider-not-configured" : "provider-unavailable";
  return { ok: false, code, configuredProviderId, provider: available[0] ?? candidates[0] };
};
