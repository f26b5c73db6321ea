import * as Schema from "effect/Schema";
import { recordOf, section, wholeNumber } from "../decode.js";

const Share = Schema.Number.pipe(Schema.filter((n) => (n >= 0 && n <= 1) || "must be from 0 to 1"));

const search = section({
  enabled: Schema.Boolean,
  provider: Schema.String,
  fallback: Schema.String,
  model: Schema.String,
  outputDimensionality: wholeNumber(1, 65_536),
  inputType: Schema.String,
  queryInputType: Schema.String,
  documentInputType: Schema.String,
  local: recordOf(Schema.Unknown),
  remote: section({
    baseUrl: Schema.String,
    apiKey: Schema.Unknown,
    headers: recordOf(Schema.Unknown),
    nonBatchConcurrency: wholeNumber(1, 64),
    batch: section({
      enabled: Schema.Boolean,
      wait: Schema.Boolean,
      concurrency: wholeNumber(1, 64),
      pollIntervalMs: wholeNumber(0, 3_600_000),
      timeoutMinutes: wholeNumber(1, 1_440),
    }),
  }),
  extraPaths: Schema.Array(
    Schema.Union(Schema.String, Schema.Struct({ path: Schema.String, pattern: Schema.optional(Schema.String) })),
  ),
  chunking: section({ tokens: wholeNumber(16, 8_000), overlap: wholeNumber(0, 4_000) }),
  query: section({
    maxResults: wholeNumber(1, 1_000),
    minScore: Share,
    hybrid: section({ vectorWeight: Share, textWeight: Share }),
  }),
});

export const memorySettings = { memory: section({ search, citations: Schema.Literal("auto", "on", "off") }) };

/** Both of OpenClaw's spellings. */
export const agentMemorySettings = { memorySearch: search, memory: section({ search }) };
