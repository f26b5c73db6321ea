import { cutRanges, hardCut, softCut, usableLimit } from "../../../../../domain/messaging/cuts.js";
import { type MarkdownIR, type Span, sliceMarkdownIR } from "./ir.js";
import { annotateRoleHeaders } from "./role-headers.js";

/** The spans that touch a range, for ranges that only move forward. */
const sweep = <S extends Span>(spans: ReadonlyArray<S> = []): ((from: number, to: number) => S[]) => {
  const waiting = spans.toSorted((a, b) => b.start - a.start);
  let active: S[] = [];
  return (from, to) => {
    while ((waiting.at(-1)?.start ?? to) < to) active.push(waiting.pop() as S);
    active = active.filter(({ end }) => end > from);
    return active;
  };
};

/** Slices from front to back without reading every span for every slice. */
const slicerOf = (ir: MarkdownIR): ((from: number, to: number) => MarkdownIR) => {
  const [styles, links, annotations] = [sweep(ir.styles), sweep(ir.links), sweep(ir.annotations)];
  const [listItems, htmlTags] = [sweep(ir.listItems), sweep(ir.htmlTags)];
  return (...range) =>
    sliceMarkdownIR(
      {
        text: ir.text,
        styles: styles(...range),
        links: links(...range),
        annotations: annotations(...range),
        listItems: listItems(...range),
        htmlTags: htmlTags(...range),
      },
      ...range,
    );
};

/** Limits the text alone. A span that is cut goes on in the next chunk. */
export const chunkMarkdownIR = (ir: MarkdownIR, limit: number): MarkdownIR[] => {
  const { text } = ir;
  if (text.length <= usableLimit(limit)) return text ? [ir] : [];
  const slice = slicerOf(ir);
  return cutRanges(text, limit, (start, end) => softCut(text, start, end)).map((range) => slice(...range));
};

export interface RenderMarkdownIRChunksWithinLimitOptions<Rendered> {
  ir: MarkdownIR;
  limit: number;
  renderChunk: (ir: MarkdownIR) => Rendered;
  /** In the unit that the transport counts. */
  measureRendered: (rendered: Rendered) => number;
  /** Also marks the role headers that come to start a line only because a message starts there. */
  assistantTranscriptRoleMessageBoundaries?: boolean;
}

/**
 * Limits what is sent, after escaping and links. No white space is lost. A chunk is over the limit only if it is a
 * single character whose markup alone is.
 */
export const renderMarkdownIRChunksWithinLimit = <Rendered>(
  options: RenderMarkdownIRChunksWithinLimitOptions<Rendered>,
): Array<{ source: MarkdownIR; rendered: Rendered }> => {
  const { text } = options.ir;
  const size = usableLimit(options.limit);
  const slice = slicerOf(options.ir);
  const chunks: Array<{ source: MarkdownIR; rendered: Rendered }> = [];
  let start = 0;
  const render = (end: number) => {
    const part = slice(start, end);
    const source = options.assistantTranscriptRoleMessageBoundaries ? annotateRoleHeaders(part) : part;
    return { source, rendered: options.renderChunk(source) };
  };
  const fits = (end: number): boolean => options.measureRendered(render(end).rendered) <= size;
  while (start < text.length) {
    let end = hardCut(text, start, start + size);
    if (!fits(end)) {
      let [low, high] = [start + 1, end];
      while (high - low > 1) {
        const middle = (low + high) >>> 1;
        if (fits(hardCut(text, start, middle))) low = middle;
        else high = middle;
      }
      end = hardCut(text, start, low);
    }
    // A chunk of white space alone would be an empty message.
    const firstWord = end - text.slice(start, end).trimStart().length;
    const soft = end < text.length ? softCut(text, firstWord, end) : undefined;
    if (soft !== undefined && fits(soft + 1)) end = soft + 1;
    chunks.push(render(end));
    start = end;
  }
  return chunks;
};
