import * as Either from "effect/Either";
import { expect, it } from "vitest";
import { batchesOf, LIMITS } from "../../src/adapters/bundled/memory-core/batches.js";
import { chunksOf } from "../../src/adapters/bundled/memory-core/chunks.js";
import { queryTermsOf, textScores, wordsOf } from "../../src/adapters/bundled/memory-core/words.js";
import * as sdk from "../../src/adapters/plugin-sdk/memory-core-host-engine-embeddings.js";
import { readVectors } from "../../src/domain/embeddings/vectors.js";
import { fc } from "../support/property.js";

const notes = fc
  .array(fc.constantFrom("word", " ", "\n", "\n\n", "\n# Title\n", "会議", "🙂", "x".repeat(90)), { size: "large" })
  .map((parts) => parts.join(""));
const inked = (text: string) => text.replace(/\s/g, "");

it("chunks fit their size, lie within their lines, and lose nothing", () =>
  fc.assert(
    fc.property(notes, fc.integer({ min: 16, max: 60 }), fc.constantFrom(0, 8, 500), (note, tokens, overlap) => {
      const [chunks, lines] = [chunksOf(note, { tokens, overlap }), note.split("\n")];
      for (const { text, startLine, endLine } of chunks) {
        expect(text.trim() !== "" && text.isWellFormed() && Buffer.byteLength(text) <= tokens * 4).toBe(true);
        expect(lines.slice(startLine - 1, endLine).join("\n")).toContain(text);
        expect(text.split("\n")).toHaveLength(endLine - startLine + 1);
      }
      const isCovered = (line: number) => chunks.some((chunk) => chunk.startLine <= line && line <= chunk.endLine);
      expect(lines.every((line, index) => !line.trim() || isCovered(index + 1))).toBe(true);
      if (overlap === 0) expect(inked(chunks.map(({ text }) => text).join(""))).toBe(inked(note));
    }),
  ));

it("a text is found by its own words, with a score between 0 and 1", () =>
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), fc.array(notes, { maxLength: 3 }), (text, others) => {
      const terms = queryTermsOf(text);
      const scores = textScores([text, ...others].map(wordsOf), terms);
      expect(scores[0] > 0).toBe(terms.length > 0);
      expect(scores.every((score) => score >= 0 && score < 1)).toBe(true);
    }),
  ));

it("batches keep the order and stay within every limit", () => {
  const limit = fc.integer({ min: 1, max: 9 });
  fc.assert(
    fc.property(fc.array(limit), fc.record({ files: limit, chunks: limit, tokens: limit }), (counts, limits) => {
      const all = counts.flatMap((count, path) =>
        Array.from({ length: count }, () => ({ path: `${path}`, text: "ab" })),
      );
      const batches = batchesOf(all, limits);
      expect(batches.flat()).toEqual(all);
      for (const batch of batches) {
        expect(new Set(batch.map(({ path }) => path)).size).toBeLessThanOrEqual(limits.files);
        expect(batch.length).toBeLessThanOrEqual(Math.min(limits.chunks, limits.tokens));
      }
    }),
  );
  const sizes = (count, pathOf, limits, text = "x") =>
    batchesOf(
      Array.from({ length: count }, (_, index) => ({ path: pathOf(index), text })),
      limits,
    ).map(({ length }) => length);
  expect(sizes(2_049, String, LIMITS.sourceWide)).toEqual([2_048, 1]);
  expect(sizes(50_001, () => "a", LIMITS.sourceWide)).toEqual([50_000, 1]);
  expect(sizes(21, String, LIMITS.inline, "x".repeat(1_600))).toEqual([20, 1]);
});

it("an answer is taken only with the right count, one length and finite numbers", () =>
  fc.assert(
    fc.property(
      fc.array(fc.array(fc.constantFrom<any>(1, 1, 1, -0.5, 0, Number.NaN, 1e300, "1"), { maxLength: 2 }), {
        maxLength: 2,
      }),
      fc.nat(2),
      (answer, count) => {
        const isSound = (vector) => vector.length === 2 && vector.every((value) => [1, -0.5, 0].includes(value));
        expect(Either.isRight(readVectors(answer, count, 2))).toBe(answer.length === count && answer.every(isSound));
      },
    ),
  ));

const pace = { wait: true, pollIntervalMs: 1, timeoutMs: 1, concurrency: 1 };

it("JSONL uploads are split below both the byte cap and the request cap", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.string({ unit: "grapheme", maxLength: 5 }), { maxLength: 30 }),
      fc.integer({ min: 1, max: 6 }),
      fc.integer({ min: 1, max: 60 }),
      async (requests, maxRequests, maxJsonlBytes) => {
        const groups: string[][] = [];
        const options = sdk.buildEmbeddingBatchGroupOptions(
          { ...pace, requests },
          { maxRequests, maxJsonlBytes, debugLabel: "" },
        );
        await sdk.runEmbeddingBatchGroups({ ...options, runGroup: async ({ group }) => void groups.push(group) });
        const fits = (group) =>
          group.length <= maxRequests &&
          Buffer.byteLength(group.map((it) => JSON.stringify(it)).join("\n")) <= maxJsonlBytes;
        expect(groups.flat()).toEqual(requests);
        for (const [index, group] of groups.entries()) {
          expect(group.length === 1 || fits(group)).toBe(true);
          if (groups[index + 1]) expect(fits([...group, groups[index + 1][0]])).toBe(false);
        }
      },
    ),
  ));

it("a job that is too large is tried again in halves, and its output is put back in order", async () => {
  const errors: string[] = [];
  const runGroup = async ({ group, byCustomId }) => {
    if (group.length > 2) throw new Error("too large");
    for (const id of group.toReversed()) {
      const response = id === 3 ? { status_code: 400, body: "bad" } : { body: { data: [{ embedding: [id] }] } };
      sdk.applyEmbeddingBatchOutputLine({
        line: { custom_id: `${id}`, response },
        remaining: new Set(),
        errors,
        byCustomId,
      });
    }
  };
  const job = { ...pace, requests: [0, 1, 2, 3, 4], maxRequests: 9, debugLabel: "", runGroup };
  await expect(sdk.runEmbeddingBatchGroups(job)).rejects.toThrow("too large");
  const byCustomId = await sdk.runEmbeddingBatchGroups({ ...job, shouldSplitGroupOnError: () => true });
  expect([sdk.mapBatchEmbeddingsByIndex(byCustomId, 5), errors]).toEqual([[[0], [1], [2], [], [4]], ["3: bad"]]);
});

it("a job's status gives its files, or the reason that it has none", async () => {
  const job = { provider: "p", wait: true, waitForBatch: async () => ({ outputFileId: "later" }) };
  const result = (status, wait = true) =>
    sdk.resolveCompletedBatchResult({ ...job, wait, status: { id: "b", ...status } });
  expect(await result({ status: "completed", output_file_id: "now" })).toEqual({ outputFileId: "now" });
  expect(await result({ status: "queued" })).toEqual({ outputFileId: "later" });
  await expect(result({ status: "queued" }, false)).rejects.toThrow("remote.batch.wait");
  await expect(result({ status: "completed" })).rejects.toThrow("no output file");
  const failed = {
    provider: "p",
    status: { id: "b", status: "expired", error_file_id: "e" },
    readError: async () => "why",
  };
  await expect(sdk.throwIfBatchTerminalFailure(failed)).rejects.toThrow("p batch b expired: why");
});
