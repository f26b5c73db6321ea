import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { AnyAgentTool, OpenClawPluginToolContext } from "openclaw/plugin-sdk/plugin-entry";
import { jsonResult } from "openclaw/plugin-sdk/tool-results";
import { MAX_QUERY_CHARS, type Manager } from "./manager.js";
import type { Hit } from "./ranking.js";
import { readSupplements, searchSupplements } from "./supplements.js";

interface Scored {
  readonly score: number;
}

const MAX_RESULTS = 100;
const MIXED_RESULTS = 10;
const NO_CORPUS = "No plugin adds a corpus, so there is only memory.";
const NO_SESSIONS = 'Past sessions are not indexed. Search the corpus "memory".';

const count = (description: string) => ({ type: "integer", minimum: 1, description });

const corpusOf = (...more: string[]) => ({
  type: "string",
  enum: ["memory", "wiki", "all", ...more],
  description: 'The default is "memory", the notes. "wiki" is what other plugins add, and "all" is both.',
});

const cited = (hit: Hit): Hit & { citation: string } => {
  const citation = `${hit.path}#L${hit.startLine}${hit.endLine > hit.startLine ? `-L${hit.endLine}` : ""}`;
  return { ...hit, citation, snippet: `${hit.snippet.trimEnd()}\n\nSource: ${citation}` };
};

/** Corpora score on scales of their own, so they take turns at the places, and only those chosen are sorted. */
const merged = (lists: Scored[][], maxResults: number): Scored[] => {
  const byScore = (a: Scored, b: Scored): number => b.score - a.score;
  return lists
    .flatMap((hits) => hits.toSorted(byScore).map((hit, place) => ({ hit, place })))
    .sort((a, b) => a.place - b.place || byScore(a.hit, b.hit))
    .slice(0, maxResults)
    .map(({ hit }) => hit)
    .sort(byScore);
};

const warned = (...warnings: unknown[]): { warning?: string } =>
  warnings.some(Boolean) ? { warning: warnings.filter(Boolean).join(" ") } : {};

export const searchTool = (managerOf: () => Manager, context: OpenClawPluginToolContext): AnyAgentTool => ({
  name: "memory_search",
  label: "Memory search",
  description:
    "Searches your notes: MEMORY.md, memory/ and the workspace's other Markdown. Use it before you answer about earlier work, decisions, people, dates or preferences. It gives the best passages, with their paths and lines.",
  parameters: {
    type: "object",
    required: ["query"],
    additionalProperties: false,
    properties: {
      query: { type: "string", minLength: 1, maxLength: MAX_QUERY_CHARS, description: "Key words, or a question." },
      maxResults: count(`At most ${MAX_RESULTS} are given.`),
      minScore: { type: "number", description: "From 0 to 1." },
      corpus: corpusOf("sessions"),
    },
  },
  execute: async (_id, { query, minScore, corpus = "memory", ...params }, signal) => {
    if (corpus === "sessions") return jsonResult({ results: [], warning: NO_SESSIONS });
    const manager = managerOf();
    const usual = corpus === "memory" ? manager.setting.search.query.maxResults : MIXED_RESULTS;
    const maxResults = Math.min(params.maxResults ?? usual, MAX_RESULTS);
    const [own, added] = await Promise.all([
      corpus === "wiki" ? undefined : manager.find(query, { maxResults, minScore, signal }),
      corpus === "memory" ? undefined : searchSupplements(context, query, maxResults),
    ]);
    const citations = context.config?.memory?.citations ?? "auto";
    // Paths would tell a group how the owner's notes are laid out.
    const cites = citations === "auto" ? !/:(group|channel):/.test(context.sessionKey ?? "") : citations === "on";
    const hits = (own?.results ?? []).map((hit) => ({ ...(cites ? cited(hit) : hit), corpus: "memory" }));
    const corpora = added && [
      ...(own ? [{ corpus: "memory", outcome: "ok" }] : []),
      { corpus: "wiki", outcome: added.outcome },
    ];
    return jsonResult({
      ...own,
      results: merged([hits, ...(added?.answers ?? [])], maxResults),
      citations,
      ...(corpora && { corpora }),
      ...warned(own?.warning, added?.warning, !own && added?.outcome === "not-registered" && NO_CORPUS),
    });
  },
});

export const getTool = (managerOf: () => Manager, context: OpenClawPluginToolContext): AnyAgentTool => ({
  name: "memory_get",
  label: "Memory get",
  description: "Reads lines of one note, by a path that memory_search gave. It says where to go on if there is more.",
  parameters: {
    type: "object",
    required: ["path"],
    additionalProperties: false,
    properties: {
      path: { type: "string", minLength: 1, maxLength: 4_096 },
      from: count("The first line, counted from 1."),
      lines: count("How many lines."),
      corpus: corpusOf(),
    },
  },
  execute: async (_id, { path, from, lines, corpus = "memory" }) => {
    const refused = (error: unknown) => ({
      path,
      text: "",
      status: "error",
      code: Object(error).code,
      error: formatErrorMessage(error),
    });
    const own =
      corpus === "wiki" ? undefined : await managerOf().readFile({ relPath: path, from, lines }).catch(refused);
    if (corpus === "memory" || own?.status === "ok") return jsonResult(own);
    const { answers, outcome, warning } = await readSupplements(context, path, from, lines);
    const page = answers.find(Boolean) ?? own ?? { status: "not_found", text: "", path };
    return jsonResult({ ...page, ...warned(warning, !own && outcome === "not-registered" && NO_CORPUS) });
  },
});
