/** What a memory plugin gives other plugins, without the items that lack what those count on. */
import type { MemoryCorpusGetResult, MemoryCorpusSearchResult, MemoryPublicArtifact } from "../contract/memory.js";
import { listOf, number, object, optional, type Shape, string, text } from "../shape.js";

const those = <A>(shape: Shape, given: unknown): A[] =>
  Array.isArray(given) ? given.filter((item) => !shape(item)) : [];

export const corpusHits = (given: unknown): MemoryCorpusSearchResult[] =>
  those(object({ path: text, score: number, snippet: string }), given);

export const corpusText = (given: unknown): MemoryCorpusGetResult | null =>
  those<MemoryCorpusGetResult>(object({ path: text, content: string }), [given])[0] ?? null;

const artifact = object({
  kind: text,
  workspaceDir: text,
  relativePath: text,
  absolutePath: text,
  contentType: text,
  agentIds: optional(listOf(string)),
});

const placeOf = ({ workspaceDir, relativePath, kind }: MemoryPublicArtifact): string =>
  [workspaceDir, relativePath, kind].join("\0");

/** Copies, by workspace and path. */
export const artifactList = (given: unknown): MemoryPublicArtifact[] =>
  those<MemoryPublicArtifact>(artifact, given)
    .map((item) => ({ ...item, agentIds: [...(item.agentIds ?? [])] }))
    .sort((a, b) => Number(placeOf(a) > placeOf(b)) - Number(placeOf(a) < placeOf(b)));
