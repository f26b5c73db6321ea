import * as Schema from "effect/Schema";
import { SendPolicy } from "../channels/send-policy.js";
import { parseDuration } from "../cron/time.js";
import { recordOf, Strings, section, wholeNumber } from "../decode.js";

const ResetPolicy = section({
  mode: Schema.Literal("none", "daily", "idle"),
  atHour: wholeNumber(0, 23),
  idleMinutes: wholeNumber(0, 100_000_000),
});

export type ResetPolicy = typeof ResetPolicy.Type;

/** A bare number counts days. */
const Days = Schema.suspend(() =>
  Schema.Union(Schema.String, Schema.Number).pipe(
    Schema.filter((given) => parseDuration(String(given), "d") !== undefined || 'must be a duration like "30d"'),
  ),
);

export const sessionSettings = {
  session: section({
    reset: ResetPolicy,
    maintenance: section({
      mode: Schema.Literal("warn", "enforce"),
      pruneAfter: Days,
      maxEntries: wholeNumber(1, Number.MAX_SAFE_INTEGER),
      preserveRecent: Schema.Union(Schema.Literal(false), Days),
    }),
    sendPolicy: SendPolicy,
    // The SDK reads these as it routes a channel's message.
    dmScope: Schema.Literal("main", "per-peer", "per-channel-peer", "per-account-channel-peer"),
    identityLinks: recordOf(Strings),
  }),
};
