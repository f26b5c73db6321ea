import { createHash } from "node:crypto";
import { lstatSync } from "node:fs";
import { chunksOf, type Passage } from "./chunks.js";
import { giveWay, listNotes, type Roots, readNote, reasonOf } from "./files.js";
import { wordsOf } from "./words.js";

export const HASH_BYTES = 16;
const MAX_TOTAL_BYTES = 128 * 1024 * 1024;
/** A file's times are coarse, so one that changed this recently may change again and keep them. */
const UNSETTLED_MS = 2_000;

export interface Chunk extends Passage {
  readonly path: string;
  /** Of its text alone, so that a note that is moved keeps its vectors. */
  readonly hash: string;
  /** Its terms, and its path's. */
  readonly words: string;
}

interface Note {
  readonly stamp: string | undefined;
  readonly hash: string;
  readonly chunks: ReadonlyArray<Chunk>;
}

export const hashOf = (text: string): string =>
  createHash("sha256")
    .update(text)
    .digest("hex")
    .slice(0, HASH_BYTES * 2);

/** One agent's notes in chunks, kept in memory. Only a file that has changed is read again. */
export class Notes {
  private known = new Map<string, Note>();
  issues: ReadonlyArray<string> = [];

  constructor(
    private readonly roots: Roots,
    private readonly chunking: Parameters<typeof chunksOf>[1],
  ) {}

  get files(): number {
    return this.known.size;
  }

  get chunks(): Chunk[] {
    return [...this.known.values()].flatMap(({ chunks }) => chunks);
  }

  /** Gives the chunks as the files have them now. */
  async refresh(): Promise<Chunk[]> {
    const { files, issues } = await listNotes(this.roots);
    const next = new Map<string, Note>();
    let [step, total] = [0, 0];
    for (const [path, file] of files) {
      await giveWay(step++);
      try {
        const { size, ino, ctimeMs, mtimeMs } = lstatSync(file);
        if (total + size > MAX_TOTAL_BYTES) throw new Error(`the notes would be over ${MAX_TOTAL_BYTES / 2 ** 20} MiB`);
        const stamp = Date.now() - ctimeMs > UNSETTLED_MS ? `${size} ${ino} ${ctimeMs} ${mtimeMs}` : undefined;
        const old = this.known.get(path);
        next.set(path, stamp && old?.stamp === stamp ? old : { ...this.read(path, file), stamp });
        total += size;
      } catch (error) {
        // One that is gone since the listing is no fault. But a name that was decoded with a loss finds nothing either.
        const reason =
          reasonOf(error) === "ENOENT" ? path.includes("\uFFFD") && "its name is not UTF-8" : reasonOf(error);
        if (reason) issues.push(`${path} is left out (${reason}).`);
      }
    }
    [this.known, this.issues] = [next, issues];
    return this.chunks;
  }

  private read(path: string, file: string): Omit<Note, "stamp"> {
    const text = readNote(file);
    const [hash, old] = [hashOf(text), this.known.get(path)];
    if (old?.hash === hash) return old;
    const name = path.replace(/^memory\/|\.md$/gi, "");
    const chunks = chunksOf(text, this.chunking).map((passage) => ({
      ...passage,
      path,
      hash: hashOf(passage.text),
      words: wordsOf(`${name} ${passage.text}`),
    }));
    return { hash, chunks };
  }
}
