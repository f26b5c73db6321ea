import type { Awaitable, Labelled, Open, Untyped } from "./values.js";

export type ProviderPlugin = Labelled<{
  auth: Labelled<{ kind: "api_key" | "oauth" | "token" | "device_code" | "custom"; run(context: Open): Untyped }>[];
  aliases?: string[];
  envVars?: string[];
  catalog?: {
    order?: "simple" | "profile" | "paired" | "late";
    run(context: Open): Awaitable<Open | null | undefined>;
  };
}>;

export type ModelCatalogProvider = Open<{
  provider: string;
  kinds: ("text" | "voice" | "image_generation" | "video_generation" | "music_generation")[];
  staticCatalog?(context: Open): Awaitable<Open[] | null | undefined>;
  liveCatalog?(context: Open): Awaitable<Open[] | null | undefined>;
}>;

export interface ModelProviderApi {
  registerProvider(provider: ProviderPlugin): void;
  registerModelCatalogProvider(provider: ModelCatalogProvider): void;
}

export type ModelHost = Record<never, never>;
