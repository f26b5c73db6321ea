import { formatErrorMessage } from "../errors/format.js";
import { extractErrorCode } from "../errors/inspect.js";

export const isMissingEmbeddingApiKeyError = (error: unknown): boolean =>
  /_key_missing$/.test(extractErrorCode(error) ?? "") || /No API key found/.test(formatErrorMessage(error));

/** By name, and without the excluded ones in any case. */
export const sanitizeEmbeddingCacheHeaders = (
  headers: Record<string, string>,
  excluded: string[],
): [string, string][] =>
  Object.entries(headers)
    .filter(([name]) => !excluded.some((other) => other.toLowerCase() === name.toLowerCase()))
    .sort(([a], [b]) => a.localeCompare(b));

/** For requests whose ids are their positions. One with no answer gets an empty vector, which the host refuses. */
export const mapBatchEmbeddingsByIndex = (byCustomId: Map<string, number[]>, count: number): number[][] =>
  Array.from({ length: count }, (_, index) => byCustomId.get(String(index)) ?? []);
