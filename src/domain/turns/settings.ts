import * as Schema from "effect/Schema";
import { section, wholeNumber } from "../decode.js";

export const TIMEOUT_SECONDS = 48 * 60 * 60;

/** Under `agents.defaults`. */
export const turnSettings = {
  timeoutSeconds: wholeNumber(0, 2_000_000),
  maxToolRounds: wholeNumber(1, 10_000),
  thinkingDefault: Schema.String,
  compaction: section({
    reserveTokens: wholeNumber(0, 10_000_000),
    keepRecentTokens: wholeNumber(0, 10_000_000),
    model: Schema.String,
  }),
};
