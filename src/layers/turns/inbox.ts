import * as Effect from "effect/Effect";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Claim, StorageError, Write } from "../../domain/storage/records.js";
import type { Accepted, TurnRequest, TurnResult } from "../../domain/turns/turn.js";
import type { Storage } from "../../services/ports/storage.js";

export const INBOX = "turns/inbox";
const RESULTS = "turns/results";

const RESULT_TERM_MS = 24 * 60 * 60_000;

/** A turn that was acknowledged, and has not ended. */
export interface Letter {
  readonly accepted: Accepted;
  /** Gone once the user's message is in the transcript. From then on the turn may have had effects, and is never run again. */
  readonly request?: TurnRequest;
}

/** How far a host has taken a turn. From `completing` on, its result may be in the store. */
export interface Progress {
  readonly claim?: Claim;
  readonly stage: "waiting" | "begun" | "completing";
}

export const interrupted = (): Problem => ({
  code: "turn_interrupted",
  message: "The host died, or lost its store, during this turn.",
  fix: "The session's history shows how far it got. Send another message to go on.",
});

/** Keeps submitted turns from their acknowledgement until a day after their end, so that each is run at most once. */
export class Inbox {
  private lastRank = 0;
  /** Results that the store refused. They are answered from here, and tried again before each commit. */
  private readonly unsaved = new Map<string, TurnResult>();

  constructor(protected readonly storage: Storage["Type"]) {}

  /** False if the id is known already. Else `also` is committed with it. */
  add(letter: Letter, also: ReadonlyArray<Write> = []): Effect.Effect<boolean, StorageError> {
    const { accepted } = letter;
    const writes: Write[] = [
      { op: "put", space: INBOX, key: accepted.runId, value: letter, rank: this.nextRank(accepted), ifRevision: null },
      this.unanswered(accepted),
      ...also,
    ];
    return Effect.zipRight(this.flush(), this.storage.commit(writes));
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

  /** Ends a turn that has not completed. It gives what is to be told, or nothing if that is not settled yet. */
  conclude(result: TurnResult, { claim, stage }: Progress): Effect.Effect<TurnResult | undefined, StorageError> {
    // One that closing has cut off before it began stays in the inbox, for the next gateway.
    if (stage === "waiting" && result.error?.code === "host_closed") return Effect.succeed(result);
    return Effect.zipRight(this.flush(), this.end(result, claim)).pipe(
      Effect.tapError(() => Effect.sync(() => this.unsaved.set(result.runId, result))),
      Effect.flatMap((isOwn) => (isOwn ? Effect.succeed(result) : this.result(result.runId))),
      Effect.map((stored) => stored ?? result),
    );
  }

  /** The result that is told although the store has refused it. */
  kept(runId: string): TurnResult | undefined {
    return this.unsaved.get(runId);
  }

  /** Tries the unsaved results again. Without a last try, the next gateway would run a turn that was told to have failed. */
  flush(): Effect.Effect<void> {
    const save = (result: TurnResult) => Effect.map(this.end(result), () => this.unsaved.delete(result.runId));
    return this.unsaved.size > 0 ? Effect.ignore(Effect.forEach([...this.unsaved.values()], save)) : Effect.void;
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

  protected nextRank({ acceptedAt }: Accepted, after = 0): number {
    this.lastRank = Math.max(acceptedAt * 1000, this.lastRank + 1, after + 1);
    return this.lastRank;
  }

  /** Only a condition: that the id has no result. */
  protected unanswered({ runId }: Pick<Accepted, "runId">): Write {
    return { op: "delete", space: RESULTS, key: runId, ifRevision: null };
  }

  /** False if another host has ended the turn meanwhile. Its result stands. */
  private end(result: TurnResult, under?: Claim): Effect.Effect<boolean, StorageError> {
    return this.storage.commit([this.unanswered(result), ...this.ended(result)], under);
  }
}
