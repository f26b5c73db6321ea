/** From the IR to a channel's own formatting. */

import { regionAt } from "../../../../../domain/messaging/code-regions.js";
import {
  editIR,
  type MarkdownAnnotationSpan,
  type MarkdownIR,
  type MarkdownLinkOrigin,
  type MarkdownLinkSpan,
  type MarkdownStyle,
  type MarkdownStyleSpan,
  mergeStyles,
  type Span,
} from "./ir.js";
import { applyProfile, type FormatCapabilityProfile } from "./profile.js";

type Marker<S> = { open: string | ((span: S) => string); close: string };
type AnnotationType = MarkdownAnnotationSpan["type"];
type OfLink<Result> = (link: MarkdownLinkSpan, text: string, context: { origin: MarkdownLinkOrigin }) => Result;

export type RenderStyleMarker = Marker<MarkdownStyleSpan>;
export type RenderStyleMap = Partial<Record<MarkdownStyle, RenderStyleMarker>>;
export type RenderLink = Span & { open: string; close: string };

export interface RenderOptions {
  styleMarkers: RenderStyleMap;
  annotationMarkers?: Partial<
    Record<AnnotationType, Marker<MarkdownAnnotationSpan> & { suppressNestedFormatting?: boolean }>
  >;
  escapeText: (text: string) => string;
  buildLink?: OfLink<RenderLink | null>;
}

/** Of spans over the same text, the first is the outermost. */
const NESTING = [
  "blockquote",
  "annotation",
  "link",
  "code_block",
  "code",
  "heading",
  "bold",
  "italic",
  "underline",
  "strikethrough",
  "spoiler",
];

type Mark = RenderLink & { rank: number };

const markOf = <S extends Span>(span: S, kind: string, marker: Marker<S> | null | undefined): Mark[] => {
  if (!marker || span.end <= span.start) return [];
  const open = typeof marker.open === "function" ? marker.open(span) : marker.open;
  const rank = NESTING.indexOf(kind.startsWith("heading") ? "heading" : kind);
  return [{ start: span.start, end: span.end, open, close: marker.close, rank }];
};

const marksOf = (ir: MarkdownIR, options: RenderOptions): Mark[] => {
  const annotations = ir.annotations ?? [];
  const bare = annotations.filter(({ type }) => options.annotationMarkers?.[type]?.suppressNestedFormatting);
  const outsideBare = (mark: Mark): Mark => ({
    ...mark,
    start: regionAt(bare, mark.start)?.end ?? mark.start,
    end: regionAt(bare, mark.end - 1)?.start ?? mark.end,
  });
  const styles = ir.styles.flatMap((span) => markOf(span, span.style, options.styleMarkers[span.style]));
  const links = ir.links.flatMap((span) => {
    const link = span.start < span.end && options.buildLink?.(span, ir.text, { origin: span.origin ?? "authored" });
    return link ? markOf(link, "link", link) : [];
  });
  return [
    ...annotations.flatMap((span) => markOf(span, "annotation", options.annotationMarkers?.[span.type])),
    ...[...styles, ...links].map((mark) => (mark.rank === 0 ? mark : outsideBare(mark))),
  ].filter(({ start, end }) => start < end);
};

/** The markers always nest: a span that crosses the end of another is closed there and opened again. */
export const renderMarkdownWithMarkers = (
  source: MarkdownIR,
  options: RenderOptions,
  profile?: FormatCapabilityProfile,
): string => {
  const ir = applyProfile(source, profile);
  if (!ir.text) return "";
  const marks = marksOf(ir, options).sort((a, b) => a.start - b.start || b.end - a.end || a.rank - b.rank);
  const edges = [...new Set([0, ir.text.length, ...marks.flatMap(({ start, end }) => [start, end])])].sort(
    (a, b) => a - b,
  );
  const open: Mark[] = [];
  let [result, next] = ["", 0];
  for (const [index, at] of edges.entries()) {
    const ended = open.findIndex(({ end }) => end <= at);
    const closed = ended < 0 ? [] : open.splice(ended);
    for (const mark of closed.toReversed()) result += mark.close;
    const opening = closed.filter(({ end }) => end > at);
    while (marks[next]?.start === at) opening.push(marks[next++] as Mark);
    for (const mark of opening) {
      result += mark.open;
      open.push(mark);
    }
    if (at < ir.text.length) result += options.escapeText(ir.text.slice(at, edges[index + 1]));
  }
  return result;
};

export interface AttributedRenderOptions<Style extends string> {
  styleMap: Partial<Record<MarkdownStyle, Style>>;
  annotationStyleMap?: Partial<Record<AnnotationType, Style>>;
  /** Text to put after a link's label. It takes no style. */
  renderLink?: OfLink<string>;
  trimEnd?: boolean;
}

/** For transports that take plain text and ranges of style. */
export const renderMarkdownWithAttributedRanges = <Style extends string>(
  source: MarkdownIR,
  options: AttributedRenderOptions<Style>,
  profile?: FormatCapabilityProfile,
): { text: string; ranges: Array<{ start: number; length: number; style: Style }> } => {
  const shown = applyProfile(source, profile);
  const inserts = shown.links
    .map((link) => {
      const text = options.renderLink?.(link, shown.text, { origin: link.origin ?? "authored" }) ?? "";
      return { start: link.end, end: link.end, text };
    })
    .filter(({ text }) => text)
    .sort((a, b) => a.start - b.start);
  let shift = 0;
  const gaps = inserts.map(({ start, text }) => {
    shift += text.length;
    return { start: start + shift - text.length, end: start + shift };
  });
  const ir = editIR(shown, inserts);
  const text = options.trimEnd ? ir.text.trimEnd() : ir.text;
  const pieces = [
    ...ir.styles.map((span) => ({ ...span, style: options.styleMap[span.style] })),
    ...(ir.annotations ?? []).map((span) => ({ ...span, style: options.annotationStyleMap?.[span.type] })),
  ].flatMap(({ start, end, style }) => {
    const found: Array<Span & { style: Style }> = [];
    for (let at = start; style && at < Math.min(end, text.length); at++) {
      const last = found.at(-1);
      if (regionAt(gaps, at)) continue;
      if (last?.end === at) last.end++;
      else found.push({ start: at, end: at + 1, style });
    }
    return found;
  });
  return { text, ranges: mergeStyles(pieces).map(({ start, end, style }) => ({ start, length: end - start, style })) };
};
