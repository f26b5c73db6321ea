/** The two ways to show a table where there are no tables. */

import { writeInline } from "./inline.js";
import { type MarkdownParseOptions, type MarkdownTableCell, sliceMarkdownIR } from "./ir.js";
import type { Token } from "./parser.js";
import { Writer } from "./writer.js";

/** Padding and labels repeat on every row, so one huge cell must not set their size. */
const MAX_REPEATED_WIDTH = 200;

/** The inline tokens of the table that opens at `from`, row by row, and the place of its closing token. */
export const readTable = (tokens: ReadonlyArray<Token>, from: number): { rows: Token[][]; end: number } => {
  const rows: Token[][] = [];
  let end = from;
  for (let token = tokens[end]; token && token.type !== "table_close"; token = tokens[++end]) {
    if (token.type === "tr_open") rows.push([]);
    if (token.type === "inline") rows.at(-1)?.push(token);
  }
  return { rows, end };
};

export const cellOf = (token: Token, options: MarkdownParseOptions): MarkdownTableCell => {
  const out = new Writer();
  writeInline(out, token.children ?? [], options);
  return sliceMarkdownIR(out, 0, out.at);
};

const JOINED = /\u200d\p{Extended_Pictographic}|\p{Emoji_Modifier}|\p{RI}(\p{RI})/gu;
const WIDE =
  /.\ufe0f|[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6\u{20000}-\u{3ffff}]/gu;

/** Columns in a fixed-width font. */
const widthOf = (text: string): number =>
  [
    ...text
      .replace(JOINED, "$1")
      .replace(WIDE, "  ")
      .replace(/[\p{Mn}\p{Me}\p{Cf}]/gu, ""),
  ].length;

export const gridLines = ([head = [], ...body]: ReadonlyArray<ReadonlyArray<string>>): string[] => {
  const widths = head.map((title, column) =>
    Math.min(
      MAX_REPEATED_WIDTH,
      body.reduce((most, row) => Math.max(most, widthOf(row[column] ?? "")), Math.max(3, widthOf(title))),
    ),
  );
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
  return [head, widths.map((width) => "-".repeat(width)), ...body].map((row) => `| ${row.map(pad).join(" | ")} |`);
};

/** Each row is its first cell in bold and a labelled bullet for every other. A table with no rows shows its head. */
export const writeBullets = (out: Writer, [head = [], ...body]: ReadonlyArray<ReadonlyArray<MarkdownTableCell>>) => {
  const labels = head.map((cell) => sliceMarkdownIR(cell, 0, MAX_REPEATED_WIDTH));
  for (const row of body.length > 0 ? body : [head]) {
    for (const [column, cell] of row.entries()) {
      if (!cell.text) continue;
      const [start, label] = [out.at, labels[column]];
      const isTitle = column === 0 && row.length > 1 && row !== head;
      if (!isTitle) out.write("• ");
      if (!isTitle && row !== head && (label?.text || column > 0)) {
        out.append(label?.text ? label : { text: `Column ${column}`, styles: [], links: [] });
        out.write(": ");
      }
      out.append(cell);
      if (isTitle) out.style("bold", start);
      out.write("\n");
    }
    out.endWith(2);
  }
};
