import { getIn } from "../../../../../domain/data.js";
import { settingsChain } from "../../../../../domain/messaging/chunk-settings.js";
import { findHost } from "../../host.js";
import { editIR, type MarkdownTableMode } from "./ir.js";
import { parseMarkdown, type Token } from "./parser.js";
import { cellOf, gridLines, readTable, writeBullets } from "./table-layout.js";
import { Writer } from "./writer.js";

const MODES: ReadonlyArray<unknown> = ["off", "bullets", "code", "block"];

/** The account's `markdown.tables`, else the channel's, else its plugin's default, else `code`. */
export const resolveMarkdownTableMode = (params: {
  cfg?: unknown;
  channel?: string | null;
  accountId?: string | null;
  supportsBlockTables?: boolean;
}): MarkdownTableMode => {
  const name = params.channel?.trim().toLowerCase();
  const plugin = name ? findHost()?.channels?.find(name) : undefined;
  const mode = [
    ...settingsChain(params.cfg, plugin?.id ?? name, params.accountId).map((at) => getIn(at, ["markdown", "tables"])),
    getIn(plugin, ["messaging", "defaultMarkdownTableMode"]),
  ].find((found): found is MarkdownTableMode => MODES.includes(found));
  return !mode || (mode === "block" && !params.supportsBlockTables) ? "code" : mode;
};

const asCode = (rows: Token[][]): string[] => {
  const lines = gridLines(rows.map((row) => row.map((token) => cellOf(token, {}).text)));
  const longest = (lines.join().match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  return ["`".repeat(longest + 1), ...lines, "`".repeat(longest + 1)];
};

/** The cells keep their own Markdown. */
const asBullets = (rows: Token[][]): string[] => {
  const out = new Writer();
  writeBullets(
    out,
    rows.map((row) => row.map(({ content }) => ({ text: content, styles: [], links: [] }))),
  );
  const { text } = out;
  const marks = out.styles
    .filter(({ start, end }) => !text.slice(start, end).includes("**"))
    .flatMap(({ start, end }) => [start, end].map((at) => ({ start: at, end: at, text: "**" })));
  return editIR({ text, styles: [], links: [] }, marks).text.trimEnd().split("\n");
};

/** Rewrites the tables, within their quotation or list item, and leaves every other byte as it is. */
export const convertMarkdownTables = (markdown: string, mode: MarkdownTableMode): string => {
  if (mode === "off" || !markdown?.includes("|") || !markdown.includes("-")) return markdown;
  const tokens = parseMarkdown(markdown, { tables: true, linkify: false, autolink: true });
  const lines = markdown.split(/(?<=\n|\r(?!\n))/);
  for (const [index, { type, map, level }] of tokens.entries()) {
    if (type !== "table_open" || !map) continue;
    const [from, to] = map;
    const { rows } = readTable(tokens, index);
    const first = level > 0 ? /^(?:[ \t>]|(?:[-+*]|\d{1,9}[.)])(?=[ \t])){0,200}/.exec(lines[from] ?? "")?.[0] : "";
    const others = first?.replace(/[^\t>]/g, " ");
    const ending = /[\r\n]*$/.exec(lines[to - 1]?.slice(-2) ?? "")?.[0];
    const table = (mode === "bullets" ? asBullets(rows) : asCode(rows)).join(`\n${others}`);
    lines.fill("", from, to)[from] = `${first}${table}${ending}`;
  }
  return lines.join("");
};
