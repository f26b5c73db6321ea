import * as Schema from "effect/Schema";
import { recordOf, section, wholeNumber } from "../decode.js";

export const mcpSettings = section({
  // Each is read alone, so that a bad one costs only itself.
  servers: recordOf(Schema.Unknown),
  apps: section({ enabled: Schema.Boolean }),
  sessionIdleTtlMs: Schema.Number.pipe(
    Schema.filter((ms) => (Number.isFinite(ms) && ms >= 0) || "must be a number of milliseconds, or 0 for no limit"),
  ),
  maxConnections: wholeNumber(1, 100_000),
});
