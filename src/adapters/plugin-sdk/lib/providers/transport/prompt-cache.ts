/** A system prompt may mark where its stable part ends, so that a transport can cache that part alone. */
import type { Open } from "../../../../../domain/contract/values.js";

const BOUNDARY = "\n<!-- OPENCLAW_CACHE_BOUNDARY -->\n";

export const stripSystemPromptCacheBoundary = (text: string): string => text.replaceAll(BOUNDARY, "\n");

export const splitSystemPromptCacheBoundary = (
  text: string,
): { stablePrefix: string; dynamicSuffix: string } | undefined => {
  const at = text.indexOf(BOUNDARY);
  if (at < 0) return undefined;
  return { stablePrefix: text.slice(0, at).trimEnd(), dynamicSuffix: text.slice(at + BOUNDARY.length).trimStart() };
};

const byCodePoints = (left = "", right = ""): number => Number(left > right) - Number(left < right);

/** The same order on every machine, whatever its locale, so that the cache holds. */
export const sortPromptCacheToolsByName = <Tool extends Open>(tools: readonly Tool[]): Tool[] =>
  tools.toSorted(
    (a, b) => byCodePoints(a.wireName ?? a.name, b.wireName ?? b.name) || byCodePoints(a.description, b.description),
  );
