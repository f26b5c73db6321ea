import * as Schema from "effect/Schema";
import { recordOf } from "../decode.js";

/** The SDK reads these, on behalf of channels. */
export const channelSettings = {
  channels: recordOf(Schema.Unknown),
  bindings: Schema.Unknown,
  accessGroups: Schema.Unknown,
  messages: Schema.Unknown,
};
