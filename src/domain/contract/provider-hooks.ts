/** What a model provider's hooks are given, and what they answer. Each record lets other members through. */
import type { WizardPrompter } from "./channel-setup.js";
import type { RuntimeEnv } from "./channels.js";
import type { StreamFn, StreamModel, StreamTool } from "./model-stream.js";
import type { AgentMessage, Awaitable, Open, OpenClawConfig } from "./values.js";

type Env = Record<string, string | undefined>;
type Maybe<Value> = Value | null | undefined;

type Place = { config?: OpenClawConfig; agentDir?: string; workspaceDir?: string };
type OfProvider<Members = unknown> = Open<Place & { provider: string } & Members>;
type OfModel<Members = unknown> = OfProvider<{ modelId: string } & Members>;
type Replay<Members = unknown> = OfProvider<
  { modelId?: string; modelApi?: string | null; model?: ProviderRuntimeModel } & Members
>;

export type ProviderRuntimeModel = StreamModel;

export type ProviderAuthContext = Open<
  Place & {
    config: OpenClawConfig;
    prompter: WizardPrompter;
    runtime: RuntimeEnv;
    isRemote: boolean;
    openUrl(url: string): Promise<void>;
    signal?: AbortSignal;
  }
>;
export type ProviderAuthResult = Open<{
  profiles: { profileId: string; credential: Open<{ type: string; provider: string }> }[];
  configPatch?: OpenClawConfig;
  defaultModel?: string;
  notes?: string[];
}>;
export type ProviderAuthMethodNonInteractiveContext = Open<
  Place & { authChoice: string; config: OpenClawConfig; opts: Open; runtime: RuntimeEnv }
>;
export type ProviderAppGuidedSetupContext = Open<Place & { config: OpenClawConfig; env: Env; signal?: AbortSignal }>;
export type ProviderAppGuidedSetupCandidate = { modelRef: string; detail?: string };
export type ProviderAppGuidedSetup = Open<{
  detect(ctx: ProviderAppGuidedSetupContext): Promise<ProviderAppGuidedSetupCandidate | null>;
  prepare(ctx: ProviderAppGuidedSetupContext & { modelRef: string }): Promise<ProviderAuthResult | null>;
}>;
export type ProviderAuthDoctorHintContext = OfProvider<{ store: Open; profileId?: string }>;
export type ProviderBuildMissingAuthMessageContext = OfProvider<{ env: Env; listProfileIds(id: string): string[] }>;
export type ProviderDeferSyntheticProfileAuthContext = OfProvider<{ providerConfig?: Open; resolvedApiKey?: string }>;
export type ProviderResolveConfigApiKeyContext = OfProvider<{ env: Env }>;
export type ProviderPrepareRuntimeAuthContext = OfModel<{
  env: Env;
  model: ProviderRuntimeModel;
  apiKey: string;
  authMode: string;
  profileId?: string;
}>;
export type ProviderPreparedRuntimeAuth = Open<{ apiKey: string; baseUrl?: string; expiresAt?: number }>;

export type ProviderApplyConfigDefaultsContext = OfProvider<{ config: OpenClawConfig; env: Env }>;
export type ProviderNormalizeConfigContext = OfProvider<{ providerConfig: Open }>;
export type ProviderAugmentModelCatalogContext = Open<
  Place & { env: Env; entries: Open<{ provider: string; id: string; name: string }>[] }
>;
export type ProviderNormalizeModelIdContext = OfModel;
export type ProviderModernModelPolicyContext = OfModel;
export type ProviderResolveDynamicModelContext = OfModel<{
  modelRegistry: Open<{ find(provider: string, modelId: string): ProviderRuntimeModel | undefined }>;
  providerConfig?: Open;
}>;
export type ProviderPrepareDynamicModelContext = ProviderResolveDynamicModelContext;
export type ProviderNormalizeResolvedModelContext = OfModel<{ model: ProviderRuntimeModel }>;
export type ProviderNormalizeTransportContext = OfProvider<{ modelId?: string; api?: string | null; baseUrl?: string }>;
export type ProviderBuildUnknownModelHintContext = OfModel<{ env: Env; baseUrl?: string }>;
export type ProviderBuiltInModelSuppressionContext = ProviderBuildUnknownModelHintContext;
export type ProviderBuiltInModelSuppressionResult = { suppress: boolean; errorMessage?: string };

export type ProviderThinkingPolicyContext = OfModel;
export type ProviderDefaultThinkingPolicyContext = OfModel<{ reasoning?: boolean; compat?: Open | null }>;
export type ProviderThinkingProfile = Open<{ levels: readonly Open<{ id: string }>[]; defaultLevel?: string | null }>;

export type ProviderReplayPolicy = Open<{
  dropThinkingBlocks?: boolean;
  dropReasoningFromHistory?: boolean;
  toolCallIdMode?: "strict" | "strict9";
}>;
export type ProviderReplayPolicyContext = Replay;
export type ProviderReplaySessionEntry = { customType: string; data?: unknown };
export type ProviderReplaySessionState = {
  getCustomEntries(): ProviderReplaySessionEntry[];
  appendCustomEntry(customType: string, data: unknown): void;
};
export type ProviderValidateReplayTurnsContext = Replay<{
  messages: AgentMessage[];
  sessionState?: ProviderReplaySessionState;
}>;
export type ProviderSanitizeReplayHistoryContext = ProviderValidateReplayTurnsContext & { sessionId: string };
export type ProviderReasoningOutputMode = "native" | "tagged";
export type ProviderReasoningOutputModeContext = Replay;
export type ProviderNormalizeToolSchemasContext = Replay<{ tools: StreamTool[] }>;
export type ProviderToolSchemaDiagnostic = { toolName: string; toolIndex?: number; violations: string[] };

export type ProviderPrepareExtraParamsContext = OfModel<{
  model?: ProviderRuntimeModel;
  extraParams?: Record<string, unknown>;
  thinkingLevel?: string;
}>;
export type ProviderWrapStreamFnContext = ProviderPrepareExtraParamsContext & { streamFn?: StreamFn };
export type ProviderResolveWebSocketSessionPolicyContext = OfModel<{
  model?: ProviderRuntimeModel;
  sessionId?: string;
}>;
export type ProviderWebSocketSessionPolicy = { headers?: Record<string, string>; degradeCooldownMs?: number };
export type ProviderResolveTransportTurnStateContext = ProviderResolveWebSocketSessionPolicyContext & {
  turnId: string;
  attempt: number;
  transport: "stream" | "websocket";
};
export type ProviderTransportTurnState = Open<{ headers?: Record<string, string>; metadata?: Record<string, string> }>;
export type ProviderReconcileLocalServiceContext = Open<{ baseUrl: string; signal?: AbortSignal }>;
export type ProviderCacheTtlEligibilityContext = OfModel<{ modelApi?: string; baseUrl?: string }>;
export type ProviderFailoverErrorContext = Open<{
  errorMessage: string;
  provider?: string;
  status?: number;
  code?: string;
}>;

export type ProviderUsageAuthToken = Open<{ token: string; accountId?: string }>;
export type ProviderResolvedUsageAuth = ProviderUsageAuthToken | { handled: true };
export type ProviderResolveUsageAuthContext = OfProvider<{
  env: Env;
  resolveApiKeyFromConfigAndStore(params?: Open): string | undefined;
  resolveOAuthToken(params?: Open): Promise<ProviderUsageAuthToken | null>;
}>;
export type ProviderFetchUsageSnapshotContext = OfProvider<
  ProviderUsageAuthToken & { env: Env; timeoutMs: number; fetchFn: typeof fetch }
>;
export type ProviderUsageSnapshot = Open<{
  provider: string;
  displayName: string;
  windows: { label: string; usedPercent: number; resetAt?: number }[];
  summary?: string;
  plan?: string;
  error?: string;
}>;

/** Each is optional, and an answer of nothing leaves the matter to the host. */
export interface ProviderHooks {
  applyConfigDefaults?(ctx: ProviderApplyConfigDefaultsContext): Maybe<OpenClawConfig>;
  normalizeConfig?(ctx: ProviderNormalizeConfigContext): Maybe<Open>;
  augmentModelCatalog?(ctx: ProviderAugmentModelCatalogContext): Awaitable<Maybe<readonly Open[]>>;
  normalizeModelId?(ctx: ProviderNormalizeModelIdContext): Maybe<string>;
  isModernModelRef?(ctx: ProviderModernModelPolicyContext): boolean | undefined;
  resolveDynamicModel?(ctx: ProviderResolveDynamicModelContext): Maybe<ProviderRuntimeModel>;
  prepareDynamicModel?(ctx: ProviderPrepareDynamicModelContext): Promise<unknown>;
  normalizeTransport?(ctx: ProviderNormalizeTransportContext): Maybe<{ api?: string | null; baseUrl?: string }>;
  normalizeResolvedModel?(ctx: ProviderNormalizeResolvedModelContext): Maybe<ProviderRuntimeModel>;
  buildUnknownModelHint?(ctx: ProviderBuildUnknownModelHintContext): Maybe<string>;
  resolveThinkingProfile?(ctx: ProviderDefaultThinkingPolicyContext): Maybe<ProviderThinkingProfile>;
  resolveDefaultThinkingLevel?(ctx: ProviderDefaultThinkingPolicyContext): Maybe<string>;
  resolveSystemPromptContribution?(ctx: OfModel): Maybe<Open>;
  transformSystemPrompt?(ctx: OfModel<{ systemPrompt: string }>): Maybe<string>;
  buildReplayPolicy?(ctx: ProviderReplayPolicyContext): Maybe<ProviderReplayPolicy>;
  sanitizeReplayHistory?(ctx: ProviderSanitizeReplayHistoryContext): Awaitable<Maybe<AgentMessage[]>>;
  validateReplayTurns?(ctx: ProviderValidateReplayTurnsContext): Awaitable<Maybe<AgentMessage[]>>;
  resolveReasoningOutputMode?(ctx: ProviderReasoningOutputModeContext): Maybe<ProviderReasoningOutputMode>;
  normalizeToolSchemas?(ctx: ProviderNormalizeToolSchemasContext): Maybe<Open[]>;
  inspectToolSchemas?(ctx: ProviderNormalizeToolSchemasContext): Maybe<ProviderToolSchemaDiagnostic[]>;
  prepareExtraParams?(ctx: ProviderPrepareExtraParamsContext): Maybe<Record<string, unknown>>;
  resolveTransportTurnState?(ctx: ProviderResolveTransportTurnStateContext): Maybe<ProviderTransportTurnState>;
  createStreamFn?(ctx: ProviderNormalizeResolvedModelContext): Maybe<StreamFn>;
  wrapStreamFn?(ctx: ProviderWrapStreamFnContext): Maybe<StreamFn>;
  wrapSimpleCompletionStreamFn?(ctx: ProviderWrapStreamFnContext): Maybe<StreamFn>;
  isCacheTtlEligible?(ctx: ProviderCacheTtlEligibilityContext): boolean | undefined;
  matchesContextOverflowError?(ctx: ProviderFailoverErrorContext): boolean | undefined;
  classifyFailoverReason?(ctx: ProviderFailoverErrorContext): Maybe<string>;
  resolveConfigApiKey?(ctx: ProviderResolveConfigApiKeyContext): Maybe<string>;
  resolveSyntheticAuth?(ctx: OfProvider<{ providerConfig?: Open }>): Maybe<Open<{ apiKey: string }>>;
  shouldDeferSyntheticProfileAuth?(ctx: ProviderDeferSyntheticProfileAuthContext): boolean | undefined;
  prepareRuntimeAuth?(ctx: ProviderPrepareRuntimeAuthContext): Awaitable<Maybe<ProviderPreparedRuntimeAuth>>;
  formatApiKey?(credential: Open): string;
  refreshOAuth?(credential: Open): Promise<Open>;
  buildAuthDoctorHint?(ctx: ProviderAuthDoctorHintContext): Awaitable<Maybe<string>>;
  buildMissingAuthMessage?(ctx: ProviderBuildMissingAuthMessageContext): Maybe<string>;
  resolveUsageAuth?(ctx: ProviderResolveUsageAuthContext): Awaitable<Maybe<ProviderResolvedUsageAuth>>;
  fetchUsageSnapshot?(ctx: ProviderFetchUsageSnapshotContext): Awaitable<Maybe<ProviderUsageSnapshot>>;
}
