import type { Awaitable, Open, OpenClawConfig } from "./values.js";

export type EmbeddingProviderAdapter = Open<{
  id: string;
  defaultModel?: string;
  transport?: "local" | "remote";
  create(options: Open<{ config: OpenClawConfig; model: string }>): Awaitable<Open<{ provider: Open | null }>>;
}>;

export interface EmbeddingApi {
  registerEmbeddingProvider(adapter: EmbeddingProviderAdapter): void;
  /** @deprecated Use `registerEmbeddingProvider`. */
  registerMemoryEmbeddingProvider(adapter: EmbeddingProviderAdapter): void;
}

export type EmbeddingHost = Record<never, never>;
