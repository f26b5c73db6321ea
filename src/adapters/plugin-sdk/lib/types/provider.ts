/** The contract's provider types, under the names that plugins import them by. */
import type {
  ModelCatalogProvider,
  ProviderPlugin,
  WorkerLease,
  WorkerProvider,
} from "../../../../domain/contract/providers.js";
import type { Argument, Result } from "./signatures.js";

export type {
  AgentHarness,
  MediaUnderstandingProviderPlugin,
  ModelCatalogProvider as UnifiedModelCatalogProviderPlugin,
  ProviderPlugin,
  RealtimeTranscriptionProviderPlugin,
  SpeechProviderPlugin,
  TranscriptSourceProvider,
  WorkerLease,
  WorkerProvider,
} from "../../../../domain/contract/providers.js";

export type ProviderAuthMethod = ProviderPlugin["auth"][number];
export type ProviderAuthContext = Argument<ProviderAuthMethod["run"]>;
export type ProviderAuthResult = Result<ProviderAuthMethod["run"]>;

type Catalog = NonNullable<ProviderPlugin["catalog"]>;
export type ProviderCatalogContext = Argument<Catalog["run"]>;
export type ProviderCatalogResult = Result<Catalog["run"]>;
/** @deprecated Use `ProviderCatalogContext`. */
export type ProviderDiscoveryContext = ProviderCatalogContext;

export type UnifiedModelCatalogKind = ModelCatalogProvider["kinds"][number];
export type UnifiedModelCatalogProviderContext = Argument<ModelCatalogProvider["staticCatalog"]>;
export type UnifiedModelCatalogEntry = NonNullable<Result<ModelCatalogProvider["staticCatalog"]>>[number];

export type WorkerProfile = Argument<WorkerProvider["provision"]>;
export type WorkerLeaseStatus = Result<WorkerProvider["inspect"]>;
export type WorkerSshEndpoint = NonNullable<WorkerLease["ssh"]>;
