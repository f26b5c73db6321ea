/** Which chunks go to a provider together. */
import { BYTES_PER_TOKEN } from "./chunks.js";
import type { Chunk } from "./notes.js";

interface BatchLimits {
  readonly files: number;
  readonly chunks: number;
  readonly tokens: number;
}

const NONE = Number.POSITIVE_INFINITY;

export const LIMITS = {
  /** For `embedBatch`. Many services take no more than about a hundred texts. */
  inline: { files: NONE, chunks: 96, tokens: 8_000 },
  /** For `batchEmbed`. */
  perFile: { files: 1, chunks: 50_000, tokens: NONE },
  sourceWide: { files: 2_048, chunks: 50_000, tokens: NONE },
} satisfies Record<string, BatchLimits>;

/** In order. A file's chunks must stand together. */
export const batchesOf = <C extends Pick<Chunk, "path" | "text">>(
  all: ReadonlyArray<C>,
  limits: BatchLimits,
): C[][] => {
  const batches: C[][] = [];
  let [files, tokens] = [0, 0];
  for (const chunk of all) {
    const last = batches.at(-1);
    const cost = Math.ceil(Buffer.byteLength(chunk.text) / BYTES_PER_TOKEN);
    files += Number(last?.at(-1)?.path !== chunk.path);
    tokens += cost;
    if (last && last.length < limits.chunks && files <= limits.files && tokens <= limits.tokens) last.push(chunk);
    else {
      batches.push([chunk]);
      [files, tokens] = [1, cost];
    }
  }
  return batches;
};
