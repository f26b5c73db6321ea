import * as Data from "effect/Data";
import type { Problem } from "../diagnostics/diagnostic.js";

/** A realtime session was refused, or has ended badly. The message has no secret in it. */
export class RealtimeError extends Data.TaggedError("RealtimeError")<Problem> {}

export const sessionClosed = (id: string): RealtimeError =>
  new RealtimeError({
    code: "realtime_session_closed",
    message: `There is no open session "${id}".`,
    fix: "Open another session.",
  });

export const invalid = (message: string, fix = "Correct the call."): RealtimeError =>
  new RealtimeError({ code: "realtime_input_invalid", message, fix });

export const unsupported = (message: string, fix = "Leave that out, or choose another provider."): RealtimeError =>
  new RealtimeError({ code: "realtime_unsupported", message, fix });

export const busy = (holder: string, limit: number): RealtimeError =>
  new RealtimeError({
    code: "realtime_busy",
    message: `${holder} has ${limit} realtime sessions, which is the limit.`,
    fix: "Close one first.",
  });
