import type { Labelled, Open, OrFactory } from "./values.js";

export type RealtimeTranscriptionProviderPlugin = Labelled<{
  isConfigured(context: Open): boolean;
  createSession(request: Open): Open;
}>;

export type RealtimeVoiceProviderPlugin = Labelled<{
  isConfigured(context: Open): boolean;
  createBridge(request: Open): Open;
}>;

export type TranscriptSourceProvider = Open<{ id: string; name: string; sourceKinds: string[] }>;

export interface RealtimeApi {
  registerRealtimeTranscriptionProvider(provider: OrFactory<RealtimeTranscriptionProviderPlugin>): void;
  registerRealtimeVoiceProvider(provider: OrFactory<RealtimeVoiceProviderPlugin>): void;
  registerTranscriptSourceProvider(provider: TranscriptSourceProvider): void;
}

export type RealtimeHost = Record<never, never>;
