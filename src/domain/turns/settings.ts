import * as Schema from "effect/Schema";
import { wholeNumber } from "../decode.js";

export const TIMEOUT_SECONDS = 48 * 60 * 60;

/** Under `agents.defaults`. */
export const turnSettings = {
  timeoutSeconds: wholeNumber(0, 2_000_000),
  maxToolRounds: wholeNumber(1, 10_000),
  thinkingDefault: Schema.String,
};
