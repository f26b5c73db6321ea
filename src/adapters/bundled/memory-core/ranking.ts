import type { Chunk } from "./notes.js";
import { queryTermsOf, textScores, wordsOf } from "./words.js";

const SNIPPET_CHARS = 700;

export interface Hit {
  path: string;
  startLine: number;
  endLine: number;
  score: number;
  textScore: number;
  vectorScore?: number;
  snippet: string;
  source: "memory";
}

interface Limits {
  readonly maxResults: number;
  readonly minScore: number;
  /** A match of words counts even below `minScore`, since a rare name may mean little to a model. */
  readonly keepsMatches: boolean;
  readonly hybrid: { readonly vectorWeight: number; readonly textWeight: number };
}

/** A long chunk is shown from the sentence that has most of the terms. */
const snippetOf = (text: string, terms: ReadonlyArray<string>): string => {
  if (text.length <= SNIPPET_CHARS) return text;
  const parts = text.split(/(?<=\n|[.!?] |。)/);
  const counts = parts.map(wordsOf).map((words) => terms.filter((term) => words.includes(term)).length);
  const from = parts.slice(counts.indexOf(Math.max(...counts))).join("");
  return from.slice(0, SNIPPET_CHARS).replace(/[\ud800-\udbff]$/, "");
};

/** `nearness` is a chunk's cosine with the query, if both have a vector. */
export const rank = (
  chunks: ReadonlyArray<Chunk>,
  query: string,
  { maxResults, minScore, keepsMatches, hybrid }: Limits,
  nearness?: (chunk: Chunk) => number | undefined,
): Hit[] => {
  const terms = queryTermsOf(query);
  const byText = textScores(
    chunks.map(({ words }) => words),
    terms,
  );
  const share = hybrid.vectorWeight / (hybrid.vectorWeight + hybrid.textWeight) || 0;
  const scored = chunks.map((chunk, index) => {
    const [textScore, vectorScore] = [byText[index] ?? 0, nearness?.(chunk)];
    const score = vectorScore === undefined ? textScore : share * Math.max(vectorScore, 0) + (1 - share) * textScore;
    return { chunk, score, textScore, vectorScore };
  });
  const passes = ({ score }: { score: number }): boolean => score > 0 && score >= minScore;
  // A weak match of words is shown only when there is nothing better.
  const floor = scored.some(passes) ? minScore : 0;
  return scored
    .filter((one) => passes(one) || (keepsMatches && one.textScore > floor))
    .sort((a, b) => b.score - a.score)
    .slice(0, maxResults)
    .map(({ chunk: { path, startLine, endLine, text }, vectorScore, ...scores }) => ({
      ...{ path, startLine, endLine, ...scores },
      ...(vectorScore !== undefined && { vectorScore }),
      snippet: snippetOf(text, terms),
      source: "memory",
    }));
};
