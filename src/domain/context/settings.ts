import * as Schema from "effect/Schema";
import { section, wholeNumber } from "../decode.js";

const tokens = wholeNumber(0, 10_000_000);

const COMPACTION_TIMEOUT_SECONDS = 180;

/** Under `agents.defaults`. */
export const contextSettings = {
  compaction: section({
    enabled: Schema.Boolean,
    reserveTokens: tokens,
    keepRecentTokens: tokens,
    model: Schema.String,
    provider: Schema.String,
    identifierPolicy: Schema.Literal("strict", "off", "custom"),
    identifierInstructions: Schema.String,
    timeoutSeconds: wholeNumber(1, 86_400),
    // The memory slot's holder makes its flush plan of these two.
    reserveTokensFloor: tokens,
    memoryFlush: section({
      enabled: Schema.Boolean,
      softThresholdTokens: tokens,
      forceFlushTranscriptBytes: Schema.Union(Schema.NonNegative, Schema.String),
      prompt: Schema.String,
      systemPrompt: Schema.String,
      model: Schema.String,
    }),
  }),
};

/** How long a plugin's compaction, or a flush, may take. */
export const compactionMs = (compaction?: { readonly timeoutSeconds?: number }): number =>
  (compaction?.timeoutSeconds ?? COMPACTION_TIMEOUT_SECONDS) * 1000;
