import * as Effect from "effect/Effect";
import type { Claim, StorageError, Write } from "../../domain/storage/records.js";
import type { Accepted, TurnRequest, TurnResult } from "../../domain/turns/turn.js";
import type { Storage } from "../../services/ports/storage.js";

const INBOX = "turns/inbox";
const RESULTS = "turns/results";

const RESULT_TERM_MS = 24 * 60 * 60_000;

/** A turn that was acknowledged, and has not ended. */
export interface Letter {
  readonly accepted: Accepted;
  /** Gone once the user's message is in the transcript. From then on the turn may have had effects, and is never run again. */
  readonly request?: TurnRequest;
}

/** Keeps submitted turns from their acknowledgement until a day after their end, so that each is run at most once. */
export class Inbox {
  private lastRank = 0;
  /** Results that the store refused. They are answered from here, and go along with the next commit that it takes. */
  private readonly unsaved = new Map<string, TurnResult>();

  constructor(private readonly storage: Storage["Type"]) {}

  /** False if the id is known already. */
  add(letter: Letter): Effect.Effect<boolean, StorageError> {
    const { runId: key, acceptedAt } = letter.accepted;
    this.lastRank = Math.max(acceptedAt * 1000, this.lastRank + 1);
    return this.commit([
      { op: "put", space: INBOX, key, value: letter, rank: this.lastRank, ifRevision: null },
      { op: "delete", space: RESULTS, key, ifRevision: null },
    ]);
  }

  begun(accepted: Accepted): ReadonlyArray<Write> {
    return [{ op: "put", space: INBOX, key: accepted.runId, value: { accepted } }];
  }

  ended(result: TurnResult): ReadonlyArray<Write> {
    const key = result.runId;
    return [
      { op: "delete", space: INBOX, key },
      { op: "put", space: RESULTS, key, value: result, expiresAtMs: result.endedAt + RESULT_TERM_MS },
    ];
  }

  finish(result: TurnResult, under?: Claim): Effect.Effect<unknown, StorageError> {
    return Effect.tapError(this.commit(this.ended(result), under), () =>
      Effect.sync(() => this.unsaved.set(result.runId, result)),
    );
  }

  /** A last try for the unsaved results. Without it, the next gateway would run a turn that was told to have failed. */
  flush(): Effect.Effect<void> {
    return this.unsaved.size > 0 ? Effect.ignore(this.commit([])) : Effect.void;
  }

  letter(runId: string): Effect.Effect<Letter | undefined, StorageError> {
    if (this.unsaved.has(runId)) return Effect.succeed(undefined);
    return Effect.map(this.storage.get(INBOX, runId), (found) => found?.value as Letter | undefined);
  }

  result(runId: string): Effect.Effect<TurnResult | undefined, StorageError> {
    if (this.unsaved.has(runId)) return Effect.succeed(this.unsaved.get(runId));
    return Effect.map(this.storage.get(RESULTS, runId), (found) => found?.value as TurnResult | undefined);
  }

  /** Those that have begun, and then the others in the order of their coming. */
  all(): Effect.Effect<ReadonlyArray<Letter>, StorageError> {
    return Effect.map(this.storage.list(INBOX, { orderBy: "rank" }), (found) =>
      found.map(({ value }) => value as Letter),
    );
  }

  private commit(writes: ReadonlyArray<Write>, under?: Claim): Effect.Effect<boolean, StorageError> {
    const late = [...this.unsaved.values()];
    const all = [...writes, ...late.flatMap((result) => this.ended(result))];
    return Effect.tap(this.storage.commit(all, under), (isDone) => {
      if (isDone) for (const { runId } of late) this.unsaved.delete(runId);
    });
  }
}
