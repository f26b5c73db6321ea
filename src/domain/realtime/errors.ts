import * as Data from "effect/Data";
import type { Problem } from "../diagnostics/diagnostic.js";
import { MAX_UNREAD_BYTES } from "./limits.js";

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

export const tooSlow = (): RealtimeError =>
  new RealtimeError({
    code: "realtime_reader_too_slow",
    message: `Over ${MAX_UNREAD_BYTES} bytes of the session's events were left unread.`,
    fix: "Read the events as they come.",
  });

export const unloaded = (pluginId: string): RealtimeError =>
  new RealtimeError({
    code: "plugin_unloaded",
    message: `The session has ended, because the plugin "${pluginId}" was reloaded or disabled.`,
    fix: "Open another session.",
  });
