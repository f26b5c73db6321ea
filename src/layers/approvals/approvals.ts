import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Runtime from "effect/Runtime";
import {
  type ApprovalError,
  alreadySettled,
  notOffered,
  tooManyPending,
  unknownApproval,
} from "../../domain/approvals/errors.js";
import {
  decisionOf,
  isOffered,
  type Outcome,
  type ResolvedApproval,
  type Settlement,
} from "../../domain/approvals/outcome.js";
import { APPROVERS, MAX_PENDING, type PendingApproval, pendingOf } from "../../domain/approvals/pending.js";
import { offered } from "../../domain/approvals/question.js";
import type { GatewayEvent } from "../../domain/gateway/events.js";
import { plainLine } from "../../domain/text.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";
import { Activity } from "../../services/host/activity.js";
import { Replicas } from "../../services/host/replicas.js";
import { Reporter } from "../../services/host/reporter.js";
import { Approvals, type OpenApproval } from "../../services/plugins/approvals.js";
import { Approver } from "../../services/ports/approver.js";
import type { Timekeeper } from "../../services/ports/timekeeper.js";
import { consult } from "./consult.js";
import type { Elsewhere } from "./shared-approvals.js";

/** How many ended requests are remembered, for a client that repeats its answer or asks for the decision late. */
const REMEMBERED = 1_000;

const ID_PREFIX = "plugin:";

interface Waiting {
  readonly pending: PendingApproval;
  readonly done: Deferred.Deferred<Settlement>;
  /** Stops its timer, and tells the application's approver to stop asking. */
  readonly release: () => void;
}

export const approvalsLayer: Layer.Layer<
  Approvals,
  never,
  Activity | Approver | GatewayEvents | Replicas | Reporter | Timekeeper
> = Layer.scoped(
  Approvals,
  Effect.gen(function* () {
    const activity = yield* Activity;
    const { approve } = yield* Approver;
    const events = yield* GatewayEvents;
    const replicas = yield* Replicas;
    const reporter = yield* Reporter;
    const clock = yield* Effect.clock;
    const runFork = Runtime.runFork(yield* Effect.runtime<never>());
    const waiting = new Map<string, Waiting>();
    const ended = new Map<string, Settlement>();
    const attendants = new Map<string | undefined, (pending: PendingApproval) => void>();

    const hasApprover = (id?: string): boolean =>
      approve !== undefined || attendants.has(id) || events.hasAudience(APPROVERS);
    const note = (message: string): void =>
      reporter.log({ level: "info", source: "approvals", message: plainLine(message) });

    const remember = (settlement: Settlement): void => {
      ended.set(settlement.id, settlement);
      const [oldest = ""] = ended.keys();
      if (ended.size > REMEMBERED) ended.delete(oldest);
    };

    const end = ({ id, createdAtMs, expiresAtMs }: PendingApproval, outcome: Outcome): Settlement => {
      const settlement = { id, outcome, createdAtMs, expiresAtMs };
      remember(settlement);
      return settlement;
    };

    const resolvedEvent = ({ id, request }: PendingApproval, outcome: Outcome, by?: string): GatewayEvent => {
      const payload: ResolvedApproval = {
        id,
        decision: decisionOf(outcome) ?? "deny",
        resolvedBy: by ?? null,
        ts: clock.unsafeCurrentTimeMillis(),
        request,
      };
      return { event: "plugin.approval.resolved", payload, ...APPROVERS };
    };

    /** The first call for a request counts, and later ones do nothing. */
    const settle = (id: string, outcome: Outcome, by?: string): void => {
      const entry = waiting.get(id);
      if (!entry) return;
      waiting.delete(id);
      const settlement = end(entry.pending, outcome);
      entry.release();
      const { request } = entry.pending;
      note(`${id} (${request.toolName ?? request.title}): ${outcome}${by ? `, by ${by}` : ""}`);
      events.publish(resolvedEvent(entry.pending, outcome, by));
      elsewhere?.settled(settlement);
      Deferred.unsafeDone(entry.done, Exit.succeed(settlement));
    };

    const own = (): ReadonlyArray<PendingApproval> => [...waiting.values()].map(({ pending }) => pending);
    const mourn = (pending: PendingApproval): void => {
      end(pending, "cut-off");
      events.publishHere(resolvedEvent(pending, "cut-off"));
    };
    const elsewhere: Elsewhere | undefined = replicas.isShared
      ? yield* Effect.flatMap(
          Effect.promise(() => import("./shared-approvals.js")),
          ({ shareApprovals }) => shareApprovals({ waiting: own, ended, remember, settle, mourn }, replicas),
        )
      : undefined;
    const all = (): ReadonlyArray<PendingApproval> =>
      elsewhere ? [...own(), ...elsewhere.waiting()].sort((a, b) => a.createdAtMs - b.createdAtMs) : own();
    const lookUp = (id: string): Effect.Effect<void, ApprovalError> =>
      !elsewhere || waiting.has(id) || ended.has(id) ? Effect.void : elsewhere.lookUp(id);

    const deliver = (pending: PendingApproval, done: Deferred.Deferred<Settlement>): void => {
      const { id, createdAtMs, expiresAtMs } = pending;
      const asking = new AbortController();
      const closing = activity.watch(() => settle(id, "closed"));
      const expire = Effect.sync(() => settle(id, "timeout"));
      // A layer is built uninterruptibly, and a fiber forked from its runtime would be so too.
      const timer = runFork(Effect.interruptible(Effect.delay(expire, expiresAtMs - createdAtMs)));
      let answered = false;
      const release = (): void => {
        closing.stop();
        timer.unsafeInterruptAsFork(timer.id());
        if (!answered) asking.abort();
      };
      waiting.set(id, { pending, done, release });
      elsewhere?.opened(pending);
      closing.start(undefined);
      events.publish({ event: "plugin.approval.requested", payload: pending, ...APPROVERS });
      if (!approve) return;
      void consult(approve, pending, asking.signal, reporter).then((outcome) => {
        answered = true;
        settle(id, outcome, decisionOf(outcome) ? "approver" : undefined);
      });
    };

    const startingWith = (start: string): PendingApproval | undefined => {
      const [only, another] = all().filter(({ id }) => id.startsWith(start));
      // What all ids share names none of them, even when only one waits.
      return another || start.length <= ID_PREFIX.length ? undefined : only;
    };

    return {
      hasApprover,
      attend: (id, tell) => void attendants.set(id, tell),
      leave: (id) => void attendants.delete(id),
      open: (question) =>
        Effect.flatMap(Deferred.make<Settlement>(), (done) => {
          if (waiting.size >= MAX_PENDING) return tooManyPending();
          const id = `${ID_PREFIX}${crypto.randomUUID()}`;
          const pending = pendingOf(question, id, clock.unsafeCurrentTimeMillis(), reporter.redact);
          const attended = question.runId ?? question.toolCallId ?? undefined;
          const delivered = hasApprover(attended);
          if (delivered) deliver(pending, done);
          else Deferred.unsafeDone(done, Exit.succeed(end(pending, "no-route")));
          attendants.get(attended)?.(pending);
          const withdraw = Effect.sync(() => settle(id, "aborted"));
          return Effect.succeed<OpenApproval>({ pending, delivered, settled: Deferred.await(done), withdraw });
        }),
      list: Effect.map(elsewhere?.catchUp ?? Effect.void, all),
      resolve: Effect.fnUntraced(function* (id, decision, by) {
        yield* lookUp(id);
        const earlier = ended.get(id);
        if (earlier?.outcome === decision) return;
        if (earlier) return yield* alreadySettled(decisionOf(earlier.outcome));
        const pending = waiting.get(id)?.pending ?? startingWith(id);
        if (!pending) return yield* unknownApproval();
        if (!isOffered(pending, decision)) return yield* notOffered(offered(pending.request.allowedDecisions));
        if (elsewhere && !waiting.has(pending.id)) yield* elsewhere.decide({ id: pending.id, decision, by });
        else settle(pending.id, decision, by);
      }),
      wait: Effect.fnUntraced(function* (id) {
        yield* lookUp(id);
        return ended.get(id) ?? (yield* waiting.get(id)?.done ?? elsewhere?.wait(id) ?? unknownApproval());
      }),
    };
  }),
);
