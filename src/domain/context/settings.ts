import * as Schema from "effect/Schema";
import { section, wholeNumber } from "../decode.js";

/** Under `agents.defaults`. */
export const contextSettings = {
  compaction: section({
    reserveTokens: wholeNumber(0, 10_000_000),
    keepRecentTokens: wholeNumber(0, 10_000_000),
    model: Schema.String,
  }),
};
