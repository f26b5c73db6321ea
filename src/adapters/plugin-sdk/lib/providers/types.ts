import type { Open, OpenClawConfig, Untyped } from "../../../../domain/contract/values.js";

export type ModelDefinitionConfig = Open<{ id: string; name?: string }>;

/** One member of `models.providers`. */
export type ModelProviderConfig = Open<{ baseUrl: string; api?: string; models: ModelDefinitionConfig[] }>;

export interface CatalogCredential {
  /** What goes into the provider's config. It may be a marker that only says where the secret is. */
  apiKey?: string;
  /** The secret itself, for requests that the catalog makes. */
  discoveryApiKey?: string;
  profileId?: string;
}

export type CatalogContext = Open<{
  config: OpenClawConfig;
  signal?: AbortSignal;
  /** The providers that the caller wants. Absent means all. */
  providerIds?: readonly string[];
  resolveProviderApiKey(providerId?: string): CatalogCredential;
}>;

export interface CatalogOutcome {
  provider: string;
  profileId?: string;
  status: "ready" | "auth-rejected" | "unavailable";
  rejectionScope?: "catalog";
}

export type CatalogResult =
  | { provider?: ModelProviderConfig; providers?: Record<string, ModelProviderConfig>; outcomes?: CatalogOutcome[] }
  | null
  | undefined;

export type StreamFn = (model: Open, context: Open, options?: Open) => Untyped;
