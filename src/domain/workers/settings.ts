import * as Schema from "effect/Schema";
import { recordOf, section } from "../decode.js";

/** `cloudWorkers`. */
export const workerSettings = section({
  profiles: recordOf(
    Schema.Struct({
      provider: Schema.String.pipe(Schema.filter((id) => id.trim() !== "" || "must not be blank")),
      settings: Schema.optional(recordOf(Schema.Unknown)),
    }),
  ),
});
