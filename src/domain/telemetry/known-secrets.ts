import { SHORTEST_SECRET, spellingsOf } from "../config/redaction.js";
import { MASK } from "./secret-shapes.js";

/** In characters: some 3,000 keys of the usual length. */
const BATCH_SIZE = 128 * 1024;

/** A number for the characters at `start` that every secret is long enough to have. */
const openingAt = (text: string, start: number): number => {
  let hash = 0;
  for (let at = start; at < start + SHORTEST_SECRET; at++) hash = (hash * 31 + text.charCodeAt(at)) & 0xfffffff;
  return hash;
};

/**
 * The secrets that a host has met. Masking takes one pass over the text, however many there are.
 *
 * They are kept in three batches, so that years of rotated keys take no more room. The first, which has all that the
 * host started with, stays. When the latest is full, the one before it is forgotten, but for those that are held.
 */
export class KnownSecrets {
  private readonly first = new Set<string>();
  private previous = new Set<string>();
  private latest = this.first;
  private readonly held = new Set<ReadonlyArray<string>>();
  private room = BATCH_SIZE;
  private readonly lengthsByOpening = new Map<number, Set<number>>();

  /** Adding a secret again counts it among the latest. */
  add(secret: string): void {
    for (const spelling of spellingsOf(secret)) {
      if (this.first.has(spelling) || this.latest.has(spelling)) continue;
      if (this.room <= 0) this.beginBatch();
      this.latest.add(spelling);
      this.room -= spelling.length;
      this.index(spelling);
    }
  }

  /** For secrets that are in use. They are not forgotten until the function that it gives is called. */
  hold(secrets: ReadonlyArray<string>): () => void {
    const spellings = secrets.flatMap(spellingsOf);
    this.held.add(spellings);
    for (const secret of secrets) this.add(secret);
    return () => void this.held.delete(spellings);
  }

  /**
   * Secrets that overlap get one mask, so that none leaves a tail behind. Of a text that `mayGrow`, an end that could
   * become a secret is left off, so that the result is the start of whatever the whole text will give.
   */
  mask(text: string, mayGrow = false): string {
    const settled = mayGrow ? this.settledLength(text) : text.length;
    let clean = "";
    let done = 0;
    for (let start = 0; start < settled && start <= text.length - SHORTEST_SECRET; start++) {
      const lengths = this.lengthsByOpening.get(openingAt(text, start));
      if (!lengths) continue;
      for (const length of lengths) {
        const end = start + length;
        if (end <= done || end > text.length || !this.has(text.slice(start, end))) continue;
        if (start >= done) clean += text.slice(done, start) + MASK;
        done = end;
      }
    }
    return clean + text.slice(done, settled);
  }

  /** Where the longest end of `text` begins that is the start of a secret, and not all of it. */
  private settledLength(text: string): number {
    let settled = text.length;
    for (const batch of new Set([this.first, this.previous, this.latest])) {
      for (const secret of batch) {
        let at = text.indexOf(secret.charAt(0), text.length - secret.length + 1);
        while (at >= 0 && at < settled) {
          if (secret.startsWith(text.slice(at))) settled = at;
          at = text.indexOf(secret.charAt(0), at + 1);
        }
      }
    }
    return settled;
  }

  private has(text: string): boolean {
    return this.first.has(text) || this.latest.has(text) || this.previous.has(text);
  }

  private index(spelling: string): void {
    const opening = openingAt(spelling, 0);
    this.lengthsByOpening.set(opening, (this.lengthsByOpening.get(opening) ?? new Set<number>()).add(spelling.length));
  }

  private beginBatch(): void {
    this.previous = new Set([...this.latest, ...[...this.held].flat()]);
    this.latest = new Set();
    this.room = BATCH_SIZE;
    this.lengthsByOpening.clear();
    for (const spelling of [...this.first, ...this.previous]) this.index(spelling);
  }
}
