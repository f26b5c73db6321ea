import { FREE } from "../models/pricing.js";
import type { ModelDefinitionConfig } from "../types.js";

export const SELF_HOSTED_DEFAULT_CONTEXT_WINDOW = 128_000;
export const SELF_HOSTED_DEFAULT_MAX_TOKENS = 8192;
export const SELF_HOSTED_DEFAULT_COST = FREE;

export interface ModelFacts {
  input?: Array<"text" | "image">;
  reasoning?: boolean;
  contextWindow?: number;
  maxTokens?: number;
}

export const selfHostedModel = (id: string, facts: ModelFacts): ModelDefinitionConfig => ({
  id,
  name: id,
  reasoning: facts.reasoning ?? false,
  input: facts.input ?? ["text"],
  cost: { ...FREE },
  contextWindow: facts.contextWindow ?? SELF_HOSTED_DEFAULT_CONTEXT_WINDOW,
  maxTokens: facts.maxTokens ?? SELF_HOSTED_DEFAULT_MAX_TOKENS,
});
