import * as Schema from "effect/Schema";

/** Why an operation was refused, or failed. Every transport carries this one error. */
export class OperationError extends Schema.TaggedError<OperationError>()("OperationError", {
  /** One of Chela's stable codes. */
  code: Schema.String,
  message: Schema.String,
  fix: Schema.String,
  /** `error.code` in OpenClaw's protocol: `INVALID_REQUEST`, `FORBIDDEN`, `UNAVAILABLE`, or a plugin's own. */
  status: Schema.String,
  details: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Unknown })),
  /** Set when the same call may succeed later. */
  retryAfterMs: Schema.optional(Schema.Number),
}) {}
