/** What a model's id gives away. */
import type { Open } from "../../../../../domain/contract/values.js";
import { lowered } from "../../../../../domain/data.js";
import { normalizeTrimmedStringList } from "../../coerce/lists.js";

export const isGpt5ModelId = (id?: string): boolean => /(?:^|[/:])gpt-5(?:[.-]|$)/.test(lowered(id));

/** Ollama's tag for a model that it does not run locally. */
export const isCloudModelRef = (ref?: string): boolean => /:(?:[^:]*-)?cloud$/.test(lowered(ref));

/** Proxies refuse `reasoning.effort` for these. */
export const isProxyReasoningUnsupported = (id: string): boolean => lowered(id).startsWith("x-ai/");

export const normalizeAntigravityPreviewModelId = (id: string): string =>
  /^gemini-3(?:[.-]1)?-pro$/.test(id) ? `${id}-low` : id;

export const resolveMinimaxFastModelId = ({ id, provider, api }: Open): string | undefined =>
  api === "anthropic-messages" && ["minimax", "minimax-portal"].includes(provider) && id.trim() === "MiniMax-M2.7"
    ? "MiniMax-M2.7-highspeed"
    : undefined;

const LOCAL_FAMILIES = [
  /gemma-?4/,
  /qwen-?3\.5/,
  /qwen-?3/,
  /gpt-oss/,
  /gemma-?3/,
  /llama-?4/,
  /llama-?3/,
  /phi-?4/,
  /mistral/,
  /deepseek/,
];

const rankOf = (id: string): number => {
  if (/embed|rerank|vision|(?:^|[^a-z])vl(?:[^a-z]|$)/.test(id)) return LOCAL_FAMILIES.length + 2;
  if (id.includes("coder")) return LOCAL_FAMILIES.length;
  const family = LOCAL_FAMILIES.findIndex((pattern) => pattern.test(id));
  return family < 0 ? LOCAL_FAMILIES.length + 1 : family;
};

/** The likeliest of a local server's models to chat and call tools well. Among equals, the first. */
export const selectPreferredLocalModelId = (ids: readonly string[]): string | undefined =>
  normalizeTrimmedStringList(ids).sort((left, right) => rankOf(lowered(left)) - rankOf(lowered(right)))[0];
