import * as Schema from "effect/Schema";
import { section } from "../decode.js";

const Suppression = Schema.Struct({
  checkId: Schema.String,
  titleIncludes: Schema.optional(Schema.String),
  detailIncludes: Schema.optional(Schema.String),
  reason: Schema.optional(Schema.String),
});

export type Suppression = typeof Suppression.Type;

/** Keys under `security`. */
export const auditSettings = { audit: section({ suppressions: Schema.Array(Suppression) }) };
