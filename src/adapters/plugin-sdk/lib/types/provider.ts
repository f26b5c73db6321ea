/** The contract's provider types, under the names that plugins import them by. */
import type { ModelCatalogProvider, ProviderPlugin } from "../../../../domain/contract/model-providers.js";
import type { WorkerLease, WorkerProvider } from "../../../../domain/contract/providers.js";
import type { Argument, Result } from "./signatures.js";

export type { AgentHarness } from "../../../../domain/contract/agent-runtimes.js";
export type {
  MediaUnderstandingProviderPlugin,
  SpeechProviderPlugin,
} from "../../../../domain/contract/capabilities.js";
export type {
  ModelCatalogProvider as UnifiedModelCatalogProviderPlugin,
  ProviderPlugin,
} from "../../../../domain/contract/model-providers.js";
export type * from "../../../../domain/contract/provider-hooks.js";
export type { WorkerLease, WorkerProvider } from "../../../../domain/contract/providers.js";
export type {
  RealtimeTranscriptionProviderPlugin,
  TranscriptSourceProvider,
} from "../../../../domain/contract/realtime.js";

export type ProviderAuthMethod = ProviderPlugin["auth"][number];

type Catalog = NonNullable<ProviderPlugin["catalog"]>;
export type ProviderCatalogContext = Argument<Catalog["run"]>;
export type ProviderCatalogResult = Result<Catalog["run"]>;
/** @deprecated Use `ProviderCatalogContext`. */
export type ProviderDiscoveryContext = ProviderCatalogContext;

export type UnifiedModelCatalogKind = ModelCatalogProvider["kinds"][number];
export type UnifiedModelCatalogSource =
  "manifest" | "provider-index" | "static" | "live" | "cache" | "configured" | "runtime-refresh";
export type UnifiedModelCatalogProviderContext = Argument<ModelCatalogProvider["staticCatalog"]>;
export type UnifiedModelCatalogEntry = NonNullable<Result<ModelCatalogProvider["staticCatalog"]>>[number];

export type WorkerProfile = Argument<WorkerProvider["provision"]>;
export type WorkerLeaseStatus = Result<WorkerProvider["inspect"]>;
export type WorkerSshEndpoint = NonNullable<WorkerLease["ssh"]>;
