import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import type { Claim, Query, StorageError, Stored } from "../../domain/storage/records.js";
import { advance, type WorkerEvent } from "../../domain/workers/machine.js";
import { type WorkerError, type WorkerRecord, workerError } from "../../domain/workers/worker.js";
import type { Storage } from "../../services/ports/storage.js";
import { NEVER, REQUESTS, WORKERS } from "./spaces.js";

/** How long a worker that has been released is remembered, and its key with it. */
const KEPT_MS = 30 * 24 * 3_600_000;

/** Where workers are in the store. Every change is an event, applied to the record as it is at that moment. */
export class WorkerStore {
  constructor(private readonly storage: Storage["Type"]) {}

  get(id: string): Effect.Effect<WorkerRecord, StorageError | WorkerError> {
    return Effect.map(this.stored(id), ({ value }) => value);
  }

  idFor(idempotencyKey: string): Effect.Effect<string | undefined, StorageError> {
    return Effect.map(this.storage.get(REQUESTS, idempotencyKey), (found) => found?.value as string | undefined);
  }

  /** The next that is due first. */
  list(query?: Query): Effect.Effect<ReadonlyArray<WorkerRecord>, StorageError> {
    return Effect.map(this.storage.list(WORKERS, { orderBy: "rank", ...query }), (found) =>
      found.map(({ value }) => value as WorkerRecord),
    );
  }

  /** It gives false if the key has been taken. */
  insert(record: WorkerRecord): Effect.Effect<boolean, StorageError> {
    return this.put(record, null, record.createdAtMs);
  }

  apply(id: string, event: WorkerEvent, under?: Claim): Effect.Effect<WorkerRecord, StorageError | WorkerError> {
    return Effect.gen(this, function* () {
      for (;;) {
        const { value, revision } = yield* this.stored(id);
        const now = yield* Clock.currentTimeMillis;
        const next = advance(value, event, now);
        if (next === value || (yield* this.put(next, revision, now, under))) return next;
      }
    });
  }

  private stored(id: string): Effect.Effect<Stored<WorkerRecord>, StorageError | WorkerError> {
    return Effect.flatMap(this.storage.get(WORKERS, id), (found) =>
      found
        ? Effect.succeed(found as Stored<WorkerRecord>)
        : workerError("worker_not_found", `No worker has the id ${JSON.stringify(id.slice(0, 200))}.`),
    );
  }

  /** A worker whose machine may still exist never expires. */
  private put(record: WorkerRecord, ifRevision: number | null, now: number, under?: Claim) {
    const { id, idempotencyKey, released, dueAtMs } = record;
    const expiresAtMs = released && dueAtMs === undefined ? now + KEPT_MS : undefined;
    const ifNew = ifRevision === null ? null : undefined;
    return this.storage.commit(
      [
        { op: "put", space: WORKERS, key: id, value: record, rank: dueAtMs ?? NEVER, expiresAtMs, ifRevision },
        { op: "put", space: REQUESTS, key: idempotencyKey, value: id, expiresAtMs, ifRevision: ifNew },
      ],
      under,
    );
  }
}
