import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import type { ChatResult } from "../../domain/chat/message.js";
import type { Topic } from "../../domain/replicas/topic.js";
import { ABORT, type RunQuery } from "../../domain/turns/topics.js";
import type { Accepted } from "../../domain/turns/turn.js";
import type { Replicas } from "../../services/host/replicas.js";
import type { Chat } from "../../services/turns/chat.js";
import { askPromptly } from "../replicas/board.js";

const FIND: Topic<RunQuery, { readonly replica: string; readonly runs: ReadonlyArray<Accepted> }> = "chat.find";
const RESULT: Topic<string, ChatResult> = "chat.result";

/** Within the asker's patience. A run that takes longer to end has been aborted all the same. */
const ENDING_MS = 4_000;

/** A result is asked for again after this long, so that nothing stays behind for a waiter that has gone. */
const ROUND_MS = 30_000;

export type RunControl = Pick<Chat["Type"], "abort" | "find" | "wait">;

/** Extends one host's control of its runs to all replicas. They are asked when it matters, so a run itself tells them nothing. */
export const shareRuns = (here: RunControl, replicas: Replicas["Type"]): RunControl => {
  replicas.answer(FIND, (which) =>
    Effect.map(here.find(which), (runs) => (runs.length > 0 ? { replica: replicas.id(), runs } : undefined)),
  );
  replicas.answer(ABORT, (which) =>
    Effect.flatMap(here.find(which), (runs) =>
      Effect.map(
        Effect.timeoutOption(here.abort(which), ENDING_MS),
        Option.getOrElse(() => runs.map(({ runId }) => runId)),
      ),
    ),
  );
  replicas.answer(RESULT, (runId) =>
    here.wait(runId).pipe(
      Effect.timeout(ROUND_MS),
      Effect.orElseSucceed(() => undefined),
    ),
  );

  /** The store has the last word, once no replica has the run. */
  const look: RunControl["wait"] = Effect.fnUntraced(function* (runId) {
    while ((yield* here.find({ runId })).length === 0) {
      const [holder] = yield* askPromptly(replicas, FIND, { runId });
      if (!holder) break;
      const [result] = yield* replicas.ask(RESULT, runId, { to: holder.replica, withinMs: ROUND_MS });
      if (result) return result;
    }
    return yield* here.wait(runId);
  });

  return {
    abort: (which) =>
      Effect.zipWith(
        here.abort(which),
        replicas.ask(ABORT, which),
        (own, others) => [...new Set([...own, ...others.flat()])],
        { concurrent: true },
      ),
    find: (which) =>
      Effect.zipWith(askPromptly(replicas, FIND, which), here.find(which), (others, own) => {
        const all = [...own, ...others.flatMap(({ runs }) => runs)];
        return [...new Map(all.map((run) => [run.runId, run])).values()].sort((a, b) => a.acceptedAt - b.acceptedAt);
      }),
    // A command's receipt says that its host died for as long as it runs, and it may have begun since the others were asked.
    wait: (runId) =>
      Effect.flatMap(look(runId), (result) =>
        result?.error?.code === "turn_interrupted" ? look(runId) : Effect.succeed(result),
      ),
  };
};
