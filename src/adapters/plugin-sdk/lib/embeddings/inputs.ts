import type { EmbeddingInput } from "../../../../domain/contract/embeddings.js";
import { currentEnv } from "../files/home.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";

type Structured = Exclude<EmbeddingInput, string>;

export const estimateUtf8Bytes = (text: string): number => Buffer.byteLength(text ?? "");

export const estimateStructuredEmbeddingInputBytes = ({ text, parts = [] }: Structured): number =>
  estimateUtf8Bytes(
    parts.length > 0
      ? parts.map((part) => (part.type === "text" ? part.text : part.mimeType + part.data)).join("")
      : text,
  );

export const hasNonTextEmbeddingParts = (input: Structured | undefined): boolean =>
  input?.parts?.some(({ type }) => type === "inline-data") ?? false;

/** Of length 1, unless it is all zeros. What is no finite number counts as 0. */
export const sanitizeAndNormalizeEmbedding = (vector: number[]): number[] => {
  const finite = vector.map((value) => (Number.isFinite(value) ? value : 0));
  const length = Math.sqrt(finite.reduce((sum, value) => sum + value * value, 0));
  return length < 1e-10 ? finite : finite.map((value) => value / length);
};

export const normalizeEmbeddingModelWithPrefixes = (params: {
  model: string;
  defaultModel: string;
  prefixes: string[];
}): string => {
  const model = params.model.trim();
  return model ? model.slice(params.prefixes.find((prefix) => model.startsWith(prefix))?.length) : params.defaultModel;
};

export const debugEmbeddingsLog = (message: string, meta?: Record<string, unknown>): void => {
  if (/^(1|true|on|yes)$/i.test(currentEnv().OPENCLAW_DEBUG_MEMORY_EMBEDDINGS ?? ""))
    createSubsystemLogger("memory/embeddings").info(message, meta);
};
