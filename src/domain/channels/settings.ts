import * as Schema from "effect/Schema";
import { recordOf, section } from "../decode.js";

/** The SDK reads these, on behalf of channels. */
export const channelSettings = {
  channels: recordOf(Schema.Unknown),
  bindings: Schema.Unknown,
  accessGroups: Schema.Unknown,
  messages: Schema.Unknown,
  attachments: section({ ttlHours: Schema.Positive }),
};
