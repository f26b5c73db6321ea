import * as Schema from "effect/Schema";
import { SendPolicy } from "../channels/send-policy.js";
import { recordOf, Strings, section, wholeNumber } from "../decode.js";

const ResetPolicy = section({
  mode: Schema.Literal("none", "daily", "idle"),
  atHour: wholeNumber(0, 23),
  idleMinutes: wholeNumber(0, 100_000_000),
});

export type ResetPolicy = typeof ResetPolicy.Type;

export const sessionSettings = {
  session: section({
    reset: ResetPolicy,
    sendPolicy: SendPolicy,
    // The SDK reads these as it routes a channel's message.
    dmScope: Schema.Literal("main", "per-peer", "per-channel-peer", "per-account-channel-peer"),
    identityLinks: recordOf(Strings),
  }),
};
