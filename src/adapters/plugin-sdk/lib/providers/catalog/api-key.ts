import type { Awaitable } from "../../../../../domain/contract/values.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { mapFields } from "../fields.js";
import { findConfiguredProvider, normalizeProviderId } from "../model-ids.js";
import type { CatalogContext, CatalogCredential, ModelProviderConfig } from "../types.js";

export interface ApiKeyCatalogParams {
  ctx: CatalogContext;
  providerId: string;
  buildProvider(): Awaitable<ModelProviderConfig>;
  /** Lets `models.providers.<id>.baseUrl` replace the provider's own. */
  allowExplicitBaseUrl?: boolean;
}

/** Whether the caller asks for a provider by any of its names. */
export const isWanted = ({ providerIds }: CatalogContext, names: readonly string[]): boolean =>
  !providerIds || names.some((name) => providerIds.includes(normalizeProviderId(name)));

export const buildProviderWithKey = async (
  params: ApiKeyCatalogParams,
  apiKey: string,
): Promise<ModelProviderConfig> => {
  const baseUrl = params.allowExplicitBaseUrl
    ? normalizeOptionalString(findConfiguredProvider(params.ctx.config, params.providerId)?.baseUrl)
    : undefined;
  return { ...(await params.buildProvider()), ...(baseUrl && { baseUrl }), apiKey };
};

/** A catalog of one provider, or `null` while it has no key. */
export const buildSingleProviderApiKeyCatalog = async (
  params: ApiKeyCatalogParams,
): Promise<{ provider: ModelProviderConfig } | null> => {
  const { apiKey } = params.ctx.resolveProviderApiKey(normalizeProviderId(params.providerId));
  return apiKey ? { provider: await buildProviderWithKey(params, apiKey) } : null;
};

/** A catalog of several providers that share the key of `providerId`. */
export const buildPairedProviderApiKeyCatalog = async (params: {
  ctx: CatalogContext;
  providerId: string;
  buildProviders(): Awaitable<Record<string, ModelProviderConfig>>;
}): Promise<{ providers: Record<string, ModelProviderConfig> } | null> => {
  const { apiKey } = params.ctx.resolveProviderApiKey(normalizeProviderId(params.providerId));
  if (!apiKey) return null;
  return { providers: mapFields(await params.buildProviders(), (provider) => ({ ...provider, apiKey })) };
};

/** The whole credential of the first provider that has one. Later providers are not asked. */
export const resolveFirstProviderCatalogAuth = (
  resolve: (providerId: string) => CatalogCredential,
  providerIds: readonly string[],
): CatalogCredential | undefined => {
  for (const providerId of providerIds) {
    const credential = resolve(providerId);
    if (credential.apiKey || credential.discoveryApiKey) return credential;
  }
  return undefined;
};
