import * as Schema from "effect/Schema";
import { section, wholeNumber } from "../decode.js";
import { isZone, parseDuration } from "./time.js";

const textThat = (holds: (text: string) => boolean, rule: string): Schema.Schema<string> =>
  Schema.String.pipe(Schema.filter((text) => holds(text) || rule));

const timeOfDay = textThat((text) => /^(([01]\d|2[0-3]):[0-5]\d|24:00)$/.test(text), 'must be a time like "09:00"');

const isPace = (ms: number | undefined): boolean => ms !== undefined && (ms === 0 || ms >= 1_000);

/** `heartbeat`, under `agents.defaults` and under an agent. */
export const heartbeatSettings = section({
  every: textThat((text) => isPace(parseDuration(text, "m")), 'must be a second or more, like "30m", or "0m" for none'),
  prompt: Schema.String,
  model: Schema.String,
  session: Schema.String,
  /** `none`, `last` or a channel. */
  target: Schema.String,
  to: Schema.String,
  accountId: Schema.String,
  timeoutSeconds: wholeNumber(0, 2_000_000),
  activeHours: section({
    start: timeOfDay,
    end: timeOfDay,
    timezone: textThat((zone) => zone === "user" || zone === "local" || isZone(zone), "must be a time zone"),
  }),
});

export type HeartbeatSettings = typeof heartbeatSettings.Type;

/** How long the session of a single run is kept. */
export const SessionRetention = Schema.Union(
  Schema.Literal(false),
  textThat((text) => parseDuration(text, "h") !== undefined, 'must be a duration like "24h"'),
);

export const cronSettings = section({
  enabled: Schema.Boolean,
  maxConcurrentRuns: wholeNumber(1, 1_000),
  skipMissedJobs: Schema.Boolean,
  sessionRetention: SessionRetention,
});
