import * as Schema from "effect/Schema";
import { section } from "../decode.js";

export const telemetrySettings = {
  logging: section({ level: Schema.Literal("silent", "fatal", "error", "warn", "info", "debug", "trace") }),
};
