import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as FiberId from "effect/FiberId";
import { type ApprovalError, alreadySettled, outOfReach } from "../../domain/approvals/errors.js";
import { decisionOf, type Settlement } from "../../domain/approvals/outcome.js";
import type { PendingApproval } from "../../domain/approvals/pending.js";
import type { ApprovalDecision } from "../../domain/contract/hooks.js";
import type { Topic } from "../../domain/replicas/topic.js";
import type { Replicas } from "../../services/host/replicas.js";
import { askPromptly, inStep, makeBoard, type Postings } from "../replicas/board.js";

interface Verdict {
  readonly id: string;
  readonly decision: ApprovalDecision;
  readonly by: string;
}

const PENDING: Topic<Postings<PendingApproval>> = "approvals.pending";
const SETTLED: Topic<Settlement> = "approvals.settled";
const RECALL: Topic<string, Settlement> = "approvals.recall";
const DECIDE: Topic<Verdict, Settlement> = "approvals.decide";

/** How long after a request's deadline a waiter still hopes to hear from its replica. */
const GRACE_MS = 5_000;

/** What the other replicas need of this host's requests. */
interface Desk {
  readonly waiting: () => ReadonlyArray<PendingApproval>;
  readonly ended: ReadonlyMap<string, Settlement>;
  readonly remember: (settlement: Settlement) => void;
  /** Ends one of its own, if it still waits. */
  readonly settle: (id: string, outcome: ApprovalDecision | "cut-off", by?: string) => void;
  /** Tells this host's clients that another's request is over, since that host no longer can. */
  readonly mourn: (pending: PendingApproval) => void;
}

/** The other replicas' requests. */
export interface Elsewhere {
  readonly opened: (pending: PendingApproval) => void;
  readonly settled: (settlement: Settlement) => void;
  readonly waiting: () => ReadonlyArray<PendingApproval>;
  /** Brings `waiting` up to date. */
  readonly catchUp: Effect.Effect<void>;
  /** The same, and has the desk remember the request's end if any replica does. */
  readonly lookUp: (id: string) => Effect.Effect<void, ApprovalError>;
  readonly decide: (verdict: Verdict) => Effect.Effect<void, ApprovalError>;
  /** Nothing unless it is among `waiting`. */
  readonly wait: (id: string) => Effect.Effect<Settlement, ApprovalError> | undefined;
}

/** A request is settled only by the replica that raised it, so two answers at once settle it once. It ends with that replica. */
export const shareApprovals = Effect.fnUntraced(function* (desk: Desk, replicas: Replicas["Type"]) {
  const clock = yield* Effect.clock;
  const far = new Map<
    string,
    { from: string; expiresAtMs: number; done: Deferred.Deferred<Settlement, ApprovalError> }
  >();

  replicas.hear(SETTLED, desk.remember);
  replicas.answer(RECALL, (id) => Effect.sync(() => desk.ended.get(id)));
  replicas.answer(DECIDE, ({ id, decision, by }) =>
    Effect.sync(() => {
      desk.settle(id, decision, by);
      return desk.ended.get(id);
    }),
  );
  // The others see this replica leave, and tell their clients that its requests are over.
  replicas.watch(({ type }) => {
    if (type === "lost") for (const { id } of desk.waiting()) desk.settle(id, "cut-off");
  });
  const board = yield* makeBoard(replicas, PENDING, {
    own: () => desk.waiting().map((pending) => [pending.id, pending]),
    onPosted: ({ id, expiresAtMs }, from) => {
      if (!far.has(id)) far.set(id, { from, expiresAtMs, done: Deferred.unsafeMake(FiberId.none) });
    },
    onGone: (pending) => {
      // If it is this replica that is cut off, the request may well be waiting still.
      if (!desk.ended.has(pending.id) && replicas.isUp()) desk.mourn(pending);
      const [entry, settlement] = [far.get(pending.id), desk.ended.get(pending.id)];
      far.delete(pending.id);
      if (entry) Deferred.unsafeDone(entry.done, settlement ? Exit.succeed(settlement) : Exit.fail(outOfReach()));
    },
  });

  return {
    opened: (pending) => board.post(pending.id, pending),
    settled: (settlement) => {
      replicas.tell(SETTLED, settlement);
      board.post(settlement.id, null);
    },
    waiting: board.items,
    catchUp: inStep(replicas),
    lookUp: Effect.fnUntraced(function* (id) {
      if (far.has(id)) return;
      const [settlement] = yield* askPromptly(replicas, RECALL, id);
      if (settlement) desk.remember(settlement);
      else if (!replicas.isUp()) return yield* outOfReach();
    }),
    decide: Effect.fnUntraced(function* (verdict) {
      const [settlement] = yield* replicas.ask(DECIDE, verdict, { to: far.get(verdict.id)?.from });
      if (!settlement) return yield* outOfReach();
      if (settlement.outcome !== verdict.decision) return yield* alreadySettled(decisionOf(settlement.outcome));
    }),
    wait: (id) => {
      const entry = far.get(id);
      if (!entry) return undefined;
      const duration = Math.max(0, entry.expiresAtMs - clock.unsafeCurrentTimeMillis()) + GRACE_MS;
      return Effect.timeoutFail(Deferred.await(entry.done), { duration, onTimeout: outOfReach });
    },
  } satisfies Elsewhere;
});
