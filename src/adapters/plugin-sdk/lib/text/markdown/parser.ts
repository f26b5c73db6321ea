import type { MarkdownIt, Token } from "markdown-it";
import { resolveGlobalMap } from "../../state/shared.js";

export type { Token };

interface Grammar {
  readonly tables: boolean;
  readonly linkify: boolean;
  readonly autolink: boolean;
}

/** Every channel evaluates this file at start and many never parse, so the library is loaded only here. */
const createParser = ({ tables, linkify, autolink }: Grammar): MarkdownIt => {
  const { createRequire } = process.getBuiltinModule("module");
  const create: typeof import("markdown-it").default = createRequire(import.meta.url)("markdown-it");
  const parser = create({ html: true, linkify });
  parser.linkify.set({ fuzzyLink: true });
  return parser.disable(["html_block", ...(tables ? [] : ["table"]), ...(autolink ? [] : ["autolink"])]);
};

const PARSERS = Symbol.for("chela.markdown-parsers");

/** HTML tags are kept as they were written, and Markdown between them still counts. */
export const parseMarkdown = (markdown: string, grammar: Grammar): Token[] => {
  const parsers = resolveGlobalMap<string, MarkdownIt>(PARSERS);
  const key = [grammar.tables, grammar.linkify, grammar.autolink].join();
  const parser = parsers.get(key) ?? createParser(grammar);
  parsers.set(key, parser);
  return parser.parse(markdown, {});
};
