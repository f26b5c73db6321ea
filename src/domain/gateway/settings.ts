import * as Schema from "effect/Schema";
import { section, wholeNumber } from "../decode.js";

/** The keys under `gateway` that say where it listens, and who may connect. */
export const listenerSettings = {
  mode: Schema.Literal("local", "remote"),
  port: wholeNumber(0, 65_535),
  bind: Schema.String,
  customBindHost: Schema.String,
  auth: section({ mode: Schema.String, token: Schema.Unknown, password: Schema.Unknown }),
};
