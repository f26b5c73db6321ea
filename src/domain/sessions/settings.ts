import * as Schema from "effect/Schema";
import { section, wholeNumber } from "../decode.js";

const ResetPolicy = section({
  mode: Schema.Literal("none", "daily", "idle"),
  atHour: wholeNumber(0, 23),
  idleMinutes: wholeNumber(0, 100_000_000),
});

export type ResetPolicy = typeof ResetPolicy.Type;

export const sessionSettings = { session: section({ reset: ResetPolicy }) };
