import * as Schema from "effect/Schema";
import { recordOf } from "../decode.js";

const SenderIds = Schema.Array(Schema.Union(Schema.String, Schema.Number));

/** Under `commands`. */
export const commandSettings = {
  text: Schema.Boolean,
  allowFrom: recordOf(SenderIds),
  ownerAllowFrom: SenderIds,
};
