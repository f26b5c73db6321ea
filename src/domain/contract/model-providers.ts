import type { ProviderAuth } from "./llm.js";
import type { AssistantMessage } from "./messages.js";
import type { AssistantMessageEvent, StreamContext, StreamModel, StreamOptions } from "./model-stream.js";
import type { ProviderHooks } from "./provider-hooks.js";
import type { Awaitable, Labelled, Open, Untyped } from "./values.js";

export interface ProviderCatalog {
  /** Where two catalogs offer one provider, the later in this order wins. */
  order?: "simple" | "profile" | "paired" | "late";
  run(context: Open): Awaitable<Open | null | undefined>;
}

export type ProviderPlugin = Labelled<{
  auth: Labelled<{ kind: "api_key" | "oauth" | "token" | "device_code" | "custom"; run(context: Open): Untyped }>[];
  /** Other names for this provider. */
  aliases?: string[];
  /** Other providers that have its hooks. */
  hookAliases?: string[];
  envVars?: string[];
  catalog?: ProviderCatalog;
  /** It needs neither a key nor the network. */
  staticCatalog?: ProviderCatalog;
  /** @deprecated Use `catalog`. */
  discovery?: ProviderCatalog;
}>;

export type ModelKind = "text" | "voice" | "image_generation" | "video_generation" | "music_generation";

export type ModelCatalogProvider = Open<{
  provider: string;
  kinds: ModelKind[];
  staticCatalog?(context: Open): Awaitable<Open[] | null | undefined>;
  liveCatalog?(context: Open): Awaitable<Open[] | null | undefined>;
}>;

export interface ModelProviderApi {
  /** The first form types the hooks' arguments for a plugin. The host goes by the second, and trusts no hook's shape. */
  registerProvider(provider: ProviderPlugin & ProviderHooks): void;
  registerProvider(provider: ProviderPlugin): void;
  registerModelCatalogProvider(provider: ModelCatalogProvider): void;
}

export interface PreparedModel {
  selection: { provider: string; modelId: string; agentDir: string };
  model: StreamModel;
  auth: ProviderAuth;
}

/** What the SDK's `llm` and `simple-completion-runtime` stand on. */
export interface ModelHost {
  /** One request in a wire format of the host's, with no provider's hooks. Its failure is told as an event. */
  stream(
    model: StreamModel,
    context: StreamContext,
    options: StreamOptions,
    emit: (event: AssistantMessageEvent) => void,
  ): Promise<void>;
  /** The agent's model, or the one named, if the agent may use it. */
  prepare(choice: { agentId?: string; model?: string; provider?: string }): Promise<PreparedModel>;
  /** An answer from a model that `prepare` gave, with its provider's hooks and retries. */
  complete(model: StreamModel, context: StreamContext, options: StreamOptions): Promise<AssistantMessage>;
}
