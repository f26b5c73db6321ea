import type { GenerationProviderPlugin } from "../../contract/capabilities.js";
import type { OpenClawConfig } from "../../contract/values.js";
import { servesDefaultModel, wishesIn } from "../choice.js";
import type { Family } from "../family.js";

/** `member` is the provider's method, `assets` the list in its answer, and `media` the kind of file in that list. */
export const GENERATION = {
  image: {
    method: "registerImageGenerationProvider",
    member: "generateImage",
    assets: "images",
    media: "image",
    timeoutMs: 180_000,
  },
  music: {
    method: "registerMusicGenerationProvider",
    member: "generateMusic",
    assets: "tracks",
    media: "audio",
    timeoutMs: 300_000,
  },
  video: {
    method: "registerVideoGenerationProvider",
    member: "generateVideo",
    assets: "videos",
    media: "video",
    timeoutMs: 600_000,
  },
} as const;

export type GenerationKind = keyof typeof GENERATION;

type GenerationFamily = Family<GenerationProviderPlugin, { readonly model: string; readonly apiKey?: string }>;

export const generation = (kind: GenerationKind, agentDir?: string): GenerationFamily => {
  const setting = `agents.defaults.mediaModels.${kind}`;
  const modelsIn = ({ agents }: OpenClawConfig) =>
    agents?.defaults?.mediaModels?.[kind] ?? agents?.defaults?.[`${kind}GenerationModel`];
  return {
    method: GENERATION[kind].method,
    noun: `${kind} generation`,
    setting,
    pinned: (config) => wishesIn(modelsIn(config)),
    rank: (provider, config) => (servesDefaultModel(provider, config) ? 0 : undefined),
    timeoutMs: (provider, config) =>
      modelsIn(config)?.timeoutMs ?? provider.defaultTimeoutMs ?? GENERATION[kind].timeoutMs,
    prepare: async (provider, around) => {
      const model = around.wish?.model ?? provider.defaultModel ?? provider.models?.[0];
      if (!model) return { lacks: `Name one of its models in ${setting}.` };
      // The provider fetches its own key. It is looked up here so that it is masked.
      const key = await around.keyOf(provider.id);
      const isReady = provider.isConfigured?.({ cfg: around.config, agentDir }) ?? (!("lacks" in key) || !!around.wish);
      if (!isReady) return "lacks" in key ? key : { lacks: `See the settings of the plugin "${around.owner.id}".` };
      return { setup: { model, apiKey: "apiKey" in key ? key.apiKey : undefined } };
    },
  };
};
