/** Cuts a note into pieces that are searched and embedded one by one. */

export const BYTES_PER_TOKEN = 4;

export interface Passage {
  readonly text: string;
  /** Counted from 1, and both within it. */
  readonly startLine: number;
  readonly endLine: number;
}

interface Piece {
  readonly text: string;
  readonly line: number;
  readonly bytes: number;
}

const encoder = new TextEncoder();

/** The start of `text` that fits `bytes` of UTF-8. No character is split. */
export const startOf = (text: string, bytes: number): string =>
  text.length * 3 <= bytes ? text : text.slice(0, encoder.encodeInto(text, new Uint8Array(bytes)).read);

/** A line that is too long is cut, after a space if it has one. The last piece of each line ends in a line break. */
function* piecesOf(text: string, size: number): Generator<Piece> {
  for (const [index, line] of text.split("\n").entries()) {
    for (let rest = `${line}\n`; rest; ) {
      const most = startOf(rest, size);
      const piece = most.length < rest.length ? most.slice(0, most.lastIndexOf(" ") + 1 || undefined) : most;
      yield { text: piece, line: index + 1, bytes: Buffer.byteLength(piece) };
      rest = rest.slice(piece.length);
    }
  }
}

const isFilled = ({ text }: Piece): boolean => text.trim() !== "";

/**
 * A heading starts a new chunk, unless the last is tiny, so an edit in one section leaves the others' chunks as they
 * were. Where a section has to be cut, the next chunk repeats up to `overlap` tokens of whole lines.
 */
export const chunksOf = (text: string, { tokens, overlap }: { tokens: number; overlap: number }): Passage[] => {
  const size = tokens * BYTES_PER_TOKEN;
  const chunks: Passage[] = [];
  let open: Piece[] = [];
  let bytes = 0;
  let hasNews = false;
  const close = (keep: number): void => {
    const filled = open.slice(open.findIndex(isFilled), open.findLastIndex(isFilled) + 1);
    const [startLine, endLine] = [filled[0]?.line ?? 0, filled.at(-1)?.line ?? 0];
    if (hasNews)
      chunks.push({
        text: filled
          .map((piece) => piece.text)
          .join("")
          .trimEnd(),
        startLine,
        endLine,
      });
    let dropped = 0;
    while (bytes > keep) bytes -= open[dropped++]?.bytes ?? bytes;
    open = open.slice(dropped);
    hasNews = false;
  };
  for (const piece of piecesOf(text, size)) {
    if (/^#{1,6} /.test(piece.text) && bytes > size / 8) close(0);
    if (bytes + piece.bytes > size) close(Math.min(overlap * BYTES_PER_TOKEN, size / 2, size - piece.bytes));
    open.push(piece);
    bytes += piece.bytes;
    hasNews ||= isFilled(piece);
  }
  close(0);
  return chunks;
};
