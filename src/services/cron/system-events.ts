import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { CronError } from "../../domain/cron/job.js";
import type { StorageError, Write } from "../../domain/storage/records.js";

export interface SystemEvent {
  readonly sessionKey: string;
  readonly text: string;
  /** Its subject. With `replace`, it takes the place of the waiting events that have the same one. */
  readonly contextKey?: string;
  readonly replace?: boolean;
  /** It calls for a heartbeat, and still does after a restart. */
  readonly wakes?: boolean;
}

/** Notes from the host and from plugins, such as a reminder, that lead a session's next prompt. They are stored. */
export class SystemEvents extends Context.Tag("chela/SystemEvents")<
  SystemEvents,
  {
    /** The writes that add `event`, for the caller's own commit. None if it is blank, or repeats the session's last. */
    readonly plan: (event: SystemEvent) => Effect.Effect<ReadonlyArray<Write>, CronError | StorageError>;
    /** Commits that plan, and tells whether it added the event. */
    readonly enqueue: (event: SystemEvent) => Effect.Effect<boolean, CronError | StorageError>;
    /** The lines to put before the prompt. They stay until `consume` is committed, with a model's answer to them. */
    readonly pending: (
      sessionKey: string,
    ) => Effect.Effect<{ readonly lines: ReadonlyArray<string>; readonly consume: ReadonlyArray<Write> }, StorageError>;
    /** The events that call for a heartbeat. No `key` is used twice. */
    readonly waking: Effect.Effect<ReadonlyArray<{ readonly key: string; readonly sessionKey: string }>, StorageError>;
  }
>() {}
