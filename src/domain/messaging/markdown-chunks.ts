import { type Fence, fencesIn, regionAt } from "./code-regions.js";
import { hardCut, isSpace, softCut, usableLimit } from "./cuts.js";

/** The line that opens a block again: without its language if room is short, and none if no code would fit. */
const reopenerOf = ({ openLine, closeLine }: Fence, size: number): string | undefined =>
  [openLine, closeLine].find((line) => line.length + closeLine.length + 4 <= size);

/** Like `chunkText`, but a code block that must be cut is closed in one chunk and opened again in the next. */
export const chunkMarkdownText = (text: string, limit: number): string[] => {
  const size = usableLimit(limit);
  if (text.length <= size) return text ? [text] : [];
  const fences = fencesIn(text);
  const fenceAround = (at: number): Fence | undefined => {
    const fence = regionAt(fences, at);
    return fence && fence.start < at ? fence : undefined;
  };
  const chunks: string[] = [];
  let [start, opener] = [0, ""];
  while (opener.length + text.length - start > size) {
    const end = start + size - opener.length;
    let cut = softCut(text, start, end, (at) => !fenceAround(at)) ?? hardCut(text, start, end);
    const fence = fenceAround(cut);
    const reopener = fence && reopenerOf(fence, size);
    const code = fence ? Math.max(start, fence.start + fence.openLine.length + 1) : start;
    const room = end - (fence?.closeLine.length ?? 0) - 1;
    if (fence && reopener && room > code + 1) {
      const lineEnd = code + text.slice(code, room + 1).lastIndexOf("\n");
      cut = lineEnd > code ? lineEnd : hardCut(text, code, room);
      chunks.push(`${opener}${text.slice(start, cut)}\n${fence.closeLine}`);
      start = lineEnd > code ? cut + 1 : cut;
      opener = `${reopener}\n`;
      continue;
    }
    if (fence && fence.start > start) cut = fence.start;
    chunks.push(opener + text.slice(start, cut));
    opener = fence && reopener && cut > fence.start ? `${reopener}\n` : "";
    start = cut + (isSpace(text[cut]) && cut !== fence?.start ? 1 : 0);
    while (text[start] === "\n") start++;
  }
  return start < text.length ? [...chunks, opener + text.slice(start)] : chunks;
};
