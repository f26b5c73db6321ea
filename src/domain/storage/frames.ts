/** Messages of any length, over a carrier of short texts that keeps their order and may lose some. */
import { fromJson, listIn } from "../data.js";

/** PostgreSQL's `NOTIFY` takes under 8,000 bytes, and the header needs some. */
const PIECE_BYTES = 7_900;
const FRAME = /^(\S+) (\d+) (\d+) (\d+) (.*)$/s;

const encoder = new TextEncoder();

/** `serial` is new for each call, which also keeps the server from folding equal frames into one. */
export const toFrames = (from: string, serial: number, texts: ReadonlyArray<string>): string[] => {
  const room = new Uint8Array(PIECE_BYTES);
  const pieces: string[] = [];
  // JSON has no NUL and no half of a surrogate pair, which the server would refuse.
  for (let rest = JSON.stringify(texts); rest; ) {
    const { read } = encoder.encodeInto(rest.slice(0, PIECE_BYTES + 1), room);
    pieces.push(rest.slice(0, read));
    rest = rest.slice(read);
  }
  return pieces.map((piece, index) => `${from} ${serial} ${index} ${pieces.length} ${piece}`);
};

/** Puts each sender's frames together again. Messages of which a frame is missing are dropped whole. */
export class FrameReader {
  private readonly begun = new Map<string, { readonly serial: string; readonly pieces: string[] }>();

  /** The sender, and the messages that this frame completes. Nothing for a text that is no frame. */
  read(frame: string): { readonly from: string; readonly texts: ReadonlyArray<string> } | undefined {
    const [, from, serial = "", index, count, piece = ""] = FRAME.exec(frame) ?? [];
    if (from === undefined) return undefined;
    const batch = index === "0" ? { serial, pieces: [] } : this.begun.get(from);
    this.begun.delete(from);
    if (batch?.serial !== serial || batch.pieces.length !== Number(index)) return { from, texts: [] };
    if (batch.pieces.push(piece) < Number(count)) {
      this.begun.set(from, batch);
      return { from, texts: [] };
    }
    return { from, texts: listIn(fromJson(batch.pieces.join(""))).filter((text) => typeof text === "string") };
  }

  forget(from: string): void {
    this.begun.delete(from);
  }
}
