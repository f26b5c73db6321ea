import { writeInline } from "./inline.js";
import {
  type MarkdownIR,
  type MarkdownListItem,
  type MarkdownParseOptions,
  type MarkdownStyle,
  type MarkdownTableMeta,
  sliceMarkdownIR,
} from "./ir.js";
import { parseMarkdown, type Token } from "./parser.js";
import { annotateRoleHeaders } from "./role-headers.js";
import { cellOf, gridLines, readTable, writeBullets } from "./table-layout.js";
import { Writer } from "./writer.js";

/** Walks the block tokens once. */
class Blocks extends Writer {
  readonly listItems: MarkdownListItem[] = [];
  readonly tables: MarkdownTableMeta[] = [];
  private readonly lists: Array<{ readonly id: number; next: number | undefined }> = [];
  private readonly items: MarkdownListItem[] = [];
  private readonly starts: number[] = [];
  private listCount = 0;
  /** Where the latest list marker or quotation prefix ends. A block that starts there needs no new line. */
  private prefixEnd = 0;

  private readonly tokens: ReadonlyArray<Token>;
  private readonly options: MarkdownParseOptions;

  constructor(tokens: ReadonlyArray<Token>, options: MarkdownParseOptions) {
    super();
    this.tokens = tokens;
    this.options = options;
    for (let index = 0; index < tokens.length; index++) {
      const token = tokens[index] as Token;
      if (token.type !== "inline" && token.nesting >= 0 && this.at > this.prefixEnd) this.endWith(1);
      if (token.type === "table_open") index = this.table(index);
      else this.block(token, index);
    }
  }

  private block(token: Token, index: number): void {
    const { options } = this;
    switch (token.type) {
      case "inline":
        writeInline(this, token.children ?? [], options);
        break;
      case "paragraph_close":
        this.endWith(token.hidden ? 0 : 2);
        break;
      case "blockquote_open":
        this.prefix(options.blockquotePrefix ?? "");
        this.starts.push(this.at);
        break;
      case "blockquote_close":
        this.styles.push({ start: this.starts.pop() ?? 0, end: this.at - this.breaks, style: "blockquote" });
        // In a list a quotation adds no blank line of its own.
        if (this.lists.length > 0 && this.breaks > 1) this.breaks = 0;
        break;
      case "heading_open":
        this.starts.push(this.at);
        break;
      case "heading_close": {
        const start = this.starts.pop() ?? 0;
        if (options.headingStyle === "bold") this.style("bold", start);
        if (options.headingStyle === "rich") this.style(`heading_${token.tag.slice(1)}` as MarkdownStyle, start);
        this.endBlock(this.tokens[index - 2], index);
        break;
      }
      case "fence":
      case "code_block":
        this.code(token.content, token.info.trim().split(/\s/, 1)[0]);
        this.endBlock(token, index);
        break;
      case "hr":
        this.write(options.horizontalRuleText ?? "───");
        this.endWith(2);
        break;
      case "bullet_list_open":
      case "ordered_list_open": {
        const next = token.tag === "ol" ? Number(token.attrGet("start") ?? 1) : undefined;
        if (this.lists.length > 0) this.endWith(1);
        this.lists.push({ id: this.listCount++, next });
        break;
      }
      case "bullet_list_close":
      case "ordered_list_close":
        this.lists.pop();
        this.endWith(this.lists.length > 0 ? 1 : 2);
        break;
      case "list_item_open":
        this.item(this.tokens[index + 2]);
        break;
      case "list_item_close":
        this.listItems.push({ ...(this.items.pop() as MarkdownListItem), end: this.at });
        this.endWith(1);
        break;
    }
  }

  private prefix(text: string): void {
    this.write(text);
    this.prefixEnd = this.at;
  }

  private endBlock(opening: Token | undefined, index: number): void {
    const touchesNext = opening?.map?.[1] === this.tokens[index + 1]?.map?.[0];
    this.endWith(this.lists.length > 0 || (this.options.preserveSourceBlockSpacing && touchesNext) ? 1 : 2);
  }

  private code(content: string, language?: string): void {
    const start = this.at;
    this.write(content.endsWith("\n") ? content : `${content}\n`);
    this.style("code_block", start, language);
  }

  private item(content: Token | undefined): void {
    const [list, parent, depth, start] = [this.lists.at(-1), this.lists.at(-2), this.lists.length - 1, this.at];
    this.write("  ".repeat(depth));
    const markerStart = this.at;
    this.prefix(list?.next === undefined ? "• " : `${list.next++}. `);
    const isTask = this.options.enableTaskLists && /^\[[ x]\] /i.test(content?.children?.[0]?.content ?? "");
    this.items.push({
      kind: list?.next === undefined ? "bullet" : "ordered",
      listMarker: { start: markerStart, end: this.at },
      ...(isTask && { task: true, taskMarker: { start: this.at, end: this.at + 4 } }),
      listId: list?.id,
      ...(parent && { parentListId: parent.id }),
      depth,
      start,
      end: start,
    });
  }

  private table(index: number): number {
    const { rows, end } = readTable(this.tokens, index);
    const cells = rows.map((row) => row.map((token) => cellOf(token, this.options)));
    const texts = cells.map((row) => row.map(({ text }) => text));
    if (this.options.tableMode === "bullets") writeBullets(this, cells);
    else if (this.options.tableMode === "code") {
      this.code(gridLines(texts).join("\n"));
      this.endWith(this.lists.length > 0 ? 1 : 2);
    } else {
      const aligns = this.tokens
        .slice(index, end)
        .filter(({ type }) => type === "th_open")
        .map((token) => token.attrGet("style")?.toString().split(":")[1] as "left" | "center" | "right" | undefined);
      const [[headers = [], ...body], [headerCells = [], ...rowCells]] = [texts, cells];
      const table = { headers, rows: body, headerCells, rowCells, placeholderOffset: this.at };
      this.tables.push({ ...table, ...(aligns.some(Boolean) && { aligns }) });
    }
    return end;
  }
}

export const markdownToIRWithMeta = (
  markdown: string,
  options: MarkdownParseOptions = {},
): { ir: MarkdownIR; hasTables: boolean; tables: MarkdownTableMeta[] } => {
  const { tableMode = "off", linkify = true, autolink = true } = options;
  const tokens = parseMarkdown(markdown ?? "", { tables: tableMode !== "off", linkify, autolink });
  const out = new Blocks(tokens, options);
  // Code keeps its white space, such as the line break before a closing fence.
  const end = out.styles.reduce(
    (most, span) => (span.style.startsWith("code") ? Math.max(most, span.end) : most),
    out.text.trimEnd().length,
  );
  const ir = sliceMarkdownIR(out, 0, end);
  return {
    ir: options.assistantTranscriptRoleHeaders ? annotateRoleHeaders(ir) : ir,
    hasTables: tokens.some(({ type }) => type === "table_open"),
    tables: out.tables.map((table) => ({ ...table, placeholderOffset: Math.min(table.placeholderOffset, end) })),
  };
};

export const markdownToIR = (markdown: string, options?: MarkdownParseOptions): MarkdownIR =>
  markdownToIRWithMeta(markdown, options).ir;
