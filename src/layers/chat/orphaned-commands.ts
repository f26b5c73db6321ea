import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { ChatResult } from "../../domain/chat/message.js";
import type { Stored } from "../../domain/storage/records.js";
import { Replicas } from "../../services/host/replicas.js";
import { Storage } from "../../services/ports/storage.js";
import { Turns } from "../../services/turns/turns.js";
import { type PatrolNeeds, patrol } from "../replicas/patrol.js";
import { INBOX } from "../turns/inbox.js";
import { type CommandRuns, RUNNING } from "./command-runs.js";

export type OrphanNeeds = PatrolNeeds | Storage | Turns;

/** Tells of the end of each acknowledged command whose replica has gone. The survivor that deletes its mark does so. */
export const endOrphanedCommands = (
  runs: CommandRuns,
  announce: (result: ChatResult) => void,
): Effect.Effect<void, never, OrphanNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const replicas = yield* Replicas;
    const storage = yield* Storage;
    const turns = yield* Turns;
    let departures = 0;
    let swept = 0;

    const isOrphan = ({ key, value: owner }: Stored): boolean =>
      !runs.active.has(key) && ![replicas.id(), ...replicas.others()].some((id) => id === owner);

    const end = Effect.fnUntraced(function* ({ key, revision }: Stored) {
      // One that has handed on to a turn ends as that turn does, which its own take-over tells.
      const turn = (yield* storage.get(INBOX, key)) ?? (yield* turns.stored(key));
      const receipt = turn ? undefined : yield* runs.receipt(key);
      const isOurs = yield* storage.commit([{ op: "delete", space: RUNNING, key, ifRevision: revision }]);
      if (isOurs && receipt) announce(receipt);
    }, Effect.uninterruptible);

    const sweep = Effect.gen(function* () {
      const due = departures;
      if (swept === due) return;
      for (const mark of yield* storage.list(RUNNING)) if (isOrphan(mark)) yield* end(mark);
      swept = due;
    });

    // Others may also have left while the store was away.
    replicas.watch(({ type }) => {
      if (type === "left" || type === "back") departures++;
    });
    yield* patrol("The ends of commands were not told", sweep);
  });
