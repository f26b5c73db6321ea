/** Markdown as plain text and spans over it, from which each channel makes its own markup. Offsets are UTF-16. */

import type { Region } from "../../../../../domain/messaging/code-regions.js";
import { splitsPair } from "../../../../../domain/messaging/cuts.js";
import type { HtmlTagToken } from "../html-tags.js";

export interface Span {
  start: number;
  end: number;
}

export type MarkdownTableMode = "off" | "bullets" | "code" | "block";

export type MarkdownStyle =
  | "bold"
  | "italic"
  | "underline"
  | "strikethrough"
  | "code"
  | "code_block"
  | "spoiler"
  | "blockquote"
  | `heading_${1 | 2 | 3 | 4 | 5 | 6}`;

export type MarkdownStyleSpan = Span & { style: MarkdownStyle; language?: string };

export type MarkdownLinkOrigin = "authored" | "linkify";

export type MarkdownLinkSpan = Span & { href: string; readonly origin?: MarkdownLinkOrigin };

/** Text of a model's that looks like the heading of someone else's turn. */
export type MarkdownAnnotationSpan = Span & { type: "assistant_transcript_role"; kind: string; role: string };

export interface MarkdownListItem extends Span {
  kind: "bullet" | "ordered";
  listMarker?: Span | undefined;
  task?: true;
  taskMarker?: Span | undefined;
  listId?: number;
  parentListId?: number;
  depth?: number;
}

export interface MarkdownIR {
  text: string;
  styles: MarkdownStyleSpan[];
  links: MarkdownLinkSpan[];
  annotations?: MarkdownAnnotationSpan[];
  listItems?: MarkdownListItem[];
  readonly htmlTags?: HtmlTagToken[] | undefined;
}

export type MarkdownTableCell = Omit<MarkdownIR, "listItems">;

export interface MarkdownTableMeta {
  headers: string[];
  rows: string[][];
  aligns?: Array<"left" | "center" | "right" | undefined>;
  headerCells: MarkdownTableCell[];
  rowCells: MarkdownTableCell[][];
  /** Where in the text the table belongs. */
  placeholderOffset: number;
}

export interface MarkdownParseOptions {
  assistantTranscriptRoleHeaders?: boolean | undefined;
  linkify?: boolean;
  autolink?: boolean;
  enableSpoilers?: boolean;
  enableHtmlUnderline?: boolean;
  enableTaskLists?: boolean;
  headingStyle?: "none" | "bold" | "rich";
  blockquotePrefix?: string;
  tableMode?: MarkdownTableMode;
  horizontalRuleText?: string;
  /** No blank line is added after a heading or a code block that had none. */
  preserveSourceBlockSpacing?: boolean;
  /** `a.__init__` and `__main__()` are not bold. */
  preserveDunderIdentifiers?: boolean;
}

/** `origin` and `htmlTags` are for renderers: they are left out when the IR is serialised or compared. */
export const withHidden = <T extends object>(target: T, key: keyof T, value: unknown): T =>
  value === undefined ? target : Object.defineProperty(target, key, { value, configurable: true });

/** Joins spans of one style that overlap or touch. Quotations that only touch stay two. */
export const mergeStyles = <S extends Span & { style: string; language?: string }>(spans: ReadonlyArray<S>): S[] => {
  const latest = new Map<string, S>();
  return spans
    .toSorted((a, b) => a.start - b.start || a.end - b.end || a.style.localeCompare(b.style))
    .flatMap((span) => {
      const last = latest.get(span.style);
      const reach = last && last.language === span.language ? last.end - (span.style === "blockquote" ? 1 : 0) : -1;
      if (last && span.start <= reach) {
        last.end = Math.max(last.end, span.end);
        return [];
      }
      const copy = { ...span };
      latest.set(span.style, copy);
      return [copy];
    });
};

/** The IR over a new text. `move` says where each span lies now, and those that come to nothing are dropped. */
const remap = (ir: MarkdownIR, text: string, move: (span: Region) => Span): MarkdownIR => {
  const moved = <S extends Span>(spans: ReadonlyArray<S | undefined> = [], copy = (span: S): S => ({ ...span })): S[] =>
    spans.flatMap((span) => {
      const place = span && move(span);
      return place && place.end > place.start ? [Object.assign(copy(span), place)] : [];
    });
  const annotations = moved(ir.annotations);
  const listItems = moved(ir.listItems, ({ listMarker, taskMarker, ...item }) => {
    const [[list], [task]] = [moved([listMarker]), moved([taskMarker])];
    return { ...item, ...(list && { listMarker: list }), ...(task && { taskMarker: task }) };
  });
  const tags = moved(ir.htmlTags).filter(({ start, end, raw }) => end - start === raw.length);
  const result: MarkdownIR = {
    text,
    styles: mergeStyles(moved(ir.styles)),
    links: moved(ir.links, (link) => withHidden({ ...link }, "origin", link.origin)),
    ...(annotations.length > 0 && { annotations }),
    ...(listItems.length > 0 && { listItems }),
  };
  return withHidden(result, "htmlTags", tags.length > 0 ? tags : undefined);
};

/** Offsets are read as `String.slice` reads them, and widened to whole code points. */
export const sliceMarkdownIR = (ir: MarkdownIR, start: number, end: number): MarkdownIR => {
  const offset = (at: number): number => ir.text.length - ir.text.slice(at).length;
  let [from, to] = [offset(start), offset(end)];
  if (from < to && splitsPair(ir.text, from)) from--;
  if (from < to && splitsPair(ir.text, to)) to++;
  return remap(ir, ir.text.slice(from, to), (span) => ({
    start: Math.max(span.start, from) - from,
    end: Math.min(span.end, to) - from,
  }));
};

export type Edit = Region & { readonly text: string };

/** Replaces ranges that do not overlap. What is inserted at the edge of a span stays outside it. */
export const editIR = (ir: MarkdownIR, edits: ReadonlyArray<Edit>): MarkdownIR => {
  if (edits.length === 0) return ir;
  const [starts, ends]: [number[], number[]] = [[], []];
  let [text, at] = ["", 0];
  const advance = (to: number, isKept: boolean): void => {
    for (; at < to; at++) {
      starts[at] = text.length;
      if (isKept) text += ir.text.charAt(at);
      ends[at] = text.length;
    }
  };
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    advance(edit.start, true);
    advance(edit.end, false);
    text += edit.text;
  }
  advance(ir.text.length, true);
  return remap(ir, text, ({ start, end }) => ({ start: starts[start] ?? text.length, end: ends[end - 1] ?? 0 }));
};
