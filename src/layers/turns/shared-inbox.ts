import * as Effect from "effect/Effect";
import type { Claim, StorageError, Stored, Write } from "../../domain/storage/records.js";
import type { Accepted, TurnResult } from "../../domain/turns/turn.js";
import type { Replicas } from "../../services/host/replicas.js";
import type { Storage } from "../../services/ports/storage.js";
import { isOutage } from "../replicas/fence.js";
import { INBOX, Inbox, interrupted, type Letter, type Progress } from "./inbox.js";

/** Each letter without its request, which may be large, under its session's key and its id. It has the letter's rank. */
const PLACES = "turns/places";

export interface Place {
  readonly accepted: Accepted;
  /** The replica that has the turn in hand. While it is present, no other takes the turn up. */
  readonly owner?: string;
}

type Step<A> = Effect.Effect<A, StorageError>;

const prefixOf = (sessionKey: string): string => `${JSON.stringify(sessionKey)} `;

const addressOf = ({ sessionKey, runId }: Pick<Accepted, "sessionKey" | "runId">) => ({
  space: PLACES,
  key: prefixOf(sessionKey) + runId,
});

/** The inbox of a store that replicas share. No result is kept in memory: what is told is what is, or will be, stored. */
export class SharedInbox extends Inbox {
  /** The turns that had none before them when they came. */
  readonly unopposed = new Set<string>();

  constructor(
    storage: Storage["Type"],
    private readonly replicas: Replicas["Type"],
  ) {
    super(storage);
  }

  /** It goes behind all that its session has, whatever the replicas' clocks say. */
  override add(letter: Letter, also: ReadonlyArray<Write> = []): Step<boolean> {
    return Effect.gen(this, function* () {
      const { accepted } = letter;
      const last = (yield* this.line(accepted.sessionKey)).at(-1);
      const rank = this.nextRank(accepted, last?.rank);
      const isNew = yield* this.storage.commit([...this.put(letter, rank, null), this.unanswered(accepted), ...also]);
      if (isNew && !last) this.unopposed.add(accepted.runId);
      return isNew;
    });
  }

  override begun(accepted: Accepted): ReadonlyArray<Write> {
    return this.put({ accepted }, 0);
  }

  override ended(result: TurnResult): ReadonlyArray<Write> {
    return [...super.ended(result), { op: "delete", ...addressOf(result) }];
  }

  override conclude(result: TurnResult, { claim, stage }: Progress): Step<TurnResult | undefined> {
    // Whoever finds the letter will end it in the same way.
    if (isOutage(result.error))
      return Effect.succeed(stage === "begun" ? { ...result, error: interrupted() } : undefined);
    if (stage === "waiting" && result.error?.code === "host_closed") return Effect.succeed(undefined);
    return this.finishIfOpen(result, claim);
  }

  /** A session's turns, in their order. */
  line(sessionKey: string): Step<ReadonlyArray<Stored<Place>>> {
    return Effect.map(this.storage.list(PLACES, { keyPrefix: prefixOf(sessionKey) }), (found) =>
      (found as ReadonlyArray<Stored<Place>>).toSorted((a, b) => a.rank - b.rank),
    );
  }

  /** Of all sessions, in their order. */
  places(): Step<ReadonlyArray<Place>> {
    return Effect.map(this.storage.list(PLACES, { orderBy: "rank" }), (found) =>
      found.map(({ value }) => value as Place),
    );
  }

  /** Makes the turn this replica's. Nothing if it has ended, or another has it. */
  adopt(accepted: Accepted): Step<Letter | undefined> {
    return Effect.gen(this, function* () {
      const found = yield* this.stored(accepted.runId);
      if (!found) {
        // A store that has been in a file meanwhile may have a place with no letter.
        const absent: Write = { op: "delete", space: INBOX, key: accepted.runId, ifRevision: null };
        return void (yield* this.storage.commit([absent, { op: "delete", ...addressOf(accepted) }]));
      }
      const { value, rank, revision } = found;
      if (this.replicas.others().includes(value.owner ?? "")) return undefined;
      return (yield* this.storage.commit(this.put(value, rank, revision))) ? value : undefined;
    });
  }

  /** A result that is there already stands: a commit whose outcome was unknown, or another replica, has put it there. */
  private finishIfOpen(result: TurnResult, claim: Claim | undefined): Step<TurnResult | undefined> {
    return Effect.gen(this, function* () {
      const key = result.runId;
      while (true) {
        const found = yield* this.stored(key);
        if (!found) return (yield* this.result(key)) ?? result;
        if (!claim && found.value.owner !== this.replicas.id()) return undefined;
        const unchanged: Write = { op: "delete", space: INBOX, key, ifRevision: found.revision };
        if (yield* this.storage.commit([unchanged, ...this.ended(result)], claim)) return result;
      }
    });
  }

  private stored(runId: string): Step<Stored<Letter & Place> | undefined> {
    return this.storage.get(INBOX, runId) as Step<Stored<Letter & Place> | undefined>;
  }

  private put(letter: Letter, rank: number, ifRevision?: number | null): ReadonlyArray<Write> {
    const { accepted } = letter;
    const owner = this.replicas.id();
    return [
      { op: "put", space: INBOX, key: accepted.runId, value: { ...letter, owner }, rank, ifRevision },
      { op: "put", ...addressOf(accepted), value: { accepted, owner }, rank },
    ];
  }
}
