import * as Data from "effect/Data";
import type { Problem } from "../diagnostics/diagnostic.js";

/** What was asked of a session cannot be done. Nothing has changed. */
export class SessionError extends Data.TaggedError("SessionError")<Problem> {}

export const sessionNotFound = (name: string): SessionError =>
  new SessionError({
    code: "session_not_found",
    message: `No session found: ${JSON.stringify(name.slice(0, 200))}.`,
    fix: "See `chela sessions list`.",
  });
