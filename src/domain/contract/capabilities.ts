import type { Labelled, Open, OpenClawConfig, OrFactory } from "./values.js";

export type SpeechProviderPlugin = Labelled<{
  isConfigured(context: Open): boolean;
  synthesize(request: Open<{ text: string }>): Promise<Open<{ audioBuffer: Uint8Array; outputFormat: string }>>;
}>;

export type MediaUnderstandingProviderPlugin = Open<{ id: string; capabilities?: ("image" | "audio" | "video")[] }>;

type Generation<Method extends string> = Open<
  { id: string; capabilities: Open; defaultModel?: string; models?: string[] } & Record<
    Method,
    (request: Open<{ provider: string; model: string; prompt: string }>) => Promise<Open>
  >
>;

export type WebProviderPlugin = Labelled<{
  hint: string;
  envVars: string[];
  credentialPath: string;
  createTool(context: Open<{ config?: OpenClawConfig }>): {
    description: string;
    parameters: object;
    execute(args: Record<string, unknown>, context?: Open): Promise<Record<string, unknown>>;
  } | null;
}>;

export interface CapabilityApi {
  registerSpeechProvider(provider: OrFactory<SpeechProviderPlugin>): void;
  registerMediaUnderstandingProvider(provider: MediaUnderstandingProviderPlugin): void;
  registerImageGenerationProvider(provider: Generation<"generateImage">): void;
  registerMusicGenerationProvider(provider: Generation<"generateMusic">): void;
  registerVideoGenerationProvider(provider: Generation<"generateVideo">): void;
  registerWebFetchProvider(provider: WebProviderPlugin): void;
  registerWebSearchProvider(provider: WebProviderPlugin): void;
}

export type CapabilityRuntime = Record<never, never>;
