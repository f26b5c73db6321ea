import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { TaskRecord } from "../../domain/contract/tasks.js";
import type { Claim, StorageError } from "../../domain/storage/records.js";
import type { TaskAddress, TaskEnding } from "../../domain/tasks/task.js";

/** The ledger of background work, by the session that owns it. It runs nothing: whoever starts a task ends it. */
export class Tasks extends Context.Tag("chela/Tasks")<
  Tasks,
  {
    /** The first ending stands. Nothing for a task that is unknown. */
    readonly end: (
      task: TaskAddress,
      ending: TaskEnding,
      under?: Claim,
    ) => Effect.Effect<TaskRecord | undefined, StorageError>;
    readonly get: (task: TaskAddress) => Effect.Effect<TaskRecord | undefined, StorageError>;
    /** The newest first. */
    readonly list: (ownerKey: string, limit?: number) => Effect.Effect<ReadonlyArray<TaskRecord>, StorageError>;
  }
>() {}
