import type { Topic } from "../replicas/topic.js";
import type { RunFilter } from "./turn.js";

export interface RunQuery extends RunFilter {
  /** @internal It leaves commands out. */
  readonly turnsOnly?: boolean;
}

/** Has the other replicas abort their runs that match. Each answers with the ids. */
export const ABORT: Topic<RunQuery, ReadonlyArray<string>> = "chat.abort";
