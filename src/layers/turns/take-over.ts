import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Topic } from "../../domain/replicas/topic.js";
import type { StorageError } from "../../domain/storage/records.js";
import type { Accepted, TurnResult } from "../../domain/turns/turn.js";
import { Activity } from "../../services/host/activity.js";
import { Replicas } from "../../services/host/replicas.js";
import { Storage } from "../../services/ports/storage.js";
import { Bells } from "../replicas/bells.js";
import { type PatrolNeeds, patrol } from "../replicas/patrol.js";
import type { Letter } from "./inbox.js";
import { type Place, SharedInbox } from "./shared-inbox.js";

const ENDED: Topic<Pick<Accepted, "runId" | "sessionKey">> = "turns.ended";

const POLL_MS = 1_000;

/** This host's own turns. */
export interface Desk {
  readonly isActive: (runId: string) => boolean;
  readonly launch: (letter: Letter) => Effect.Effect<unknown>;
  /** Of a turn that was accepted here, and that has ended out of this host's sight. */
  readonly tell: (result: TurnResult) => void;
}

/** Submitted turns among replicas: their order, and who goes on with those that have lost their host. */
interface TakeOver {
  readonly inbox: SharedInbox;
  /** They ring, by the run's id, when a turn ends anywhere. */
  readonly ends: Bells;
  /** For `Sessions.hold`: waits until the turn is its session's next. */
  readonly gate: (accepted: Accepted) => Effect.Effect<boolean, StorageError>;
  /** The host has let go of a turn. Unless it `isStored`, the turn is followed until it has ended, here or elsewhere. */
  readonly letGo: (accepted: Accepted, isStored: boolean) => void;
  readonly isFollowed: (runId: string) => boolean;
  /** From now on the host takes up others' turns too. */
  readonly start: () => void;
}

export type TakeOverNeeds = Activity | PatrolNeeds | Storage;

export const makeTakeOver = (desk: Desk): Effect.Effect<TakeOver, never, TakeOverNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const activity = yield* Activity;
    const replicas = yield* Replicas;
    const inbox = new SharedInbox(yield* Storage, replicas);
    const [ends, lines] = [new Bells(POLL_MS), new Bells(POLL_MS)];
    const followed = new Map<string, Accepted>();
    let isStarted = false;
    let hasReadLetters = false;

    const isOrphan = ({ owner = "" }: Place): boolean => owner !== replicas.id() && !replicas.others().includes(owner);

    const ring = ({ runId, sessionKey }: Pick<Accepted, "runId" | "sessionKey">): void => {
      ends.ring(runId);
      lines.ring(sessionKey);
    };

    const takeUp = Effect.fnUntraced(function* (accepted: Accepted) {
      const letter = yield* inbox.adopt(accepted);
      if (letter) {
        followed.delete(accepted.runId);
        if (!desk.isActive(accepted.runId)) yield* desk.launch(letter);
      }
      ring(accepted);
    }, Effect.uninterruptible);

    const sweep = Effect.gen(function* () {
      if (!isStarted && followed.size === 0) return;
      const ended = new Map(followed);
      // The letters of a store that was imported from a file have no places yet.
      const readsLetters = isStarted && !hasReadLetters;
      const places: ReadonlyArray<Place> = yield* readsLetters ? inbox.all() : inbox.places();
      for (const { accepted } of places) ended.delete(accepted.runId);
      for (const [runId, accepted] of ended) {
        const result = yield* inbox.result(runId);
        if (followed.delete(runId) && result) desk.tell(result);
        ring(accepted);
      }
      for (const place of places) {
        const { runId } = place.accepted;
        const isFree = followed.has(runId)
          ? !replicas.others().includes(place.owner ?? "")
          : isStarted && isOrphan(place);
        if (isFree && !desk.isActive(runId)) yield* activity.admit(takeUp(place.accepted));
      }
      hasReadLetters ||= readsLetters;
    });
    const nudge = yield* patrol("Waiting turns were not taken up", sweep, () => followed.size > 0);

    replicas.hear(ENDED, (ended) => {
      ring(ended);
      if (followed.has(ended.runId)) nudge();
    });

    /** A host that takes nothing over does not wait for a turn that only a gateway would run. */
    const willRun = (place: Place): boolean =>
      isStarted || !isOrphan(place) || followed.has(place.accepted.runId) || desk.isActive(place.accepted.runId);

    /** A turn that was taken up may be behind a later one in this host's queue, which must then step back. */
    const isNext = Effect.fnUntraced(function* ({ runId, sessionKey }: Accepted) {
      const line = (yield* inbox.line(sessionKey)).map(({ value }) => value);
      const position = line.findIndex(({ accepted }) => accepted.runId === runId);
      const first = line.slice(0, Math.max(0, position)).find(willRun);
      if (!first) return true;
      return desk.isActive(first.accepted.runId) ? false : undefined;
    });

    return {
      inbox,
      ends,
      gate: (accepted) =>
        Effect.suspend(() =>
          inbox.unopposed.has(accepted.runId)
            ? Effect.succeed(true)
            : lines.until(accepted.sessionKey, () => isNext(accepted)),
        ),
      letGo: (accepted, isStored) => {
        const { runId, sessionKey } = accepted;
        inbox.unopposed.delete(runId);
        if (!isStored) return void followed.set(runId, accepted);
        followed.delete(runId);
        ring(accepted);
        replicas.tell(ENDED, { runId, sessionKey });
      },
      isFollowed: (runId) => followed.has(runId) && !activity.isClosing(),
      start: () => {
        isStarted = true;
        nudge();
      },
    };
  });
