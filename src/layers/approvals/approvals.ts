import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Runtime from "effect/Runtime";
import { alreadySettled, notOffered, tooManyPending, unknownApproval } from "../../domain/approvals/errors.js";
import {
  decisionOf,
  isOffered,
  type Outcome,
  type ResolvedApproval,
  type Settlement,
} from "../../domain/approvals/outcome.js";
import { APPROVERS, MAX_PENDING, type PendingApproval, pendingOf } from "../../domain/approvals/pending.js";
import { offered } from "../../domain/approvals/question.js";
import { plainLine } from "../../domain/text.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";
import { Activity } from "../../services/host/activity.js";
import { Reporter } from "../../services/host/reporter.js";
import { Approvals, type OpenApproval } from "../../services/plugins/approvals.js";
import { Approver } from "../../services/ports/approver.js";
import { consult } from "./consult.js";

/** How many ended requests are remembered, for a client that repeats its answer or asks for the decision late. */
const REMEMBERED = 1_000;

const ID_PREFIX = "plugin:";

interface Waiting {
  readonly pending: PendingApproval;
  readonly done: Deferred.Deferred<Settlement>;
  /** Stops its timer, and tells the application's approver to stop asking. */
  readonly release: () => void;
}

export const approvalsLayer: Layer.Layer<Approvals, never, Activity | Approver | GatewayEvents | Reporter> =
  Layer.effect(
    Approvals,
    Effect.gen(function* () {
      const activity = yield* Activity;
      const { approve } = yield* Approver;
      const events = yield* GatewayEvents;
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

      const remember = ({ id, createdAtMs, expiresAtMs }: PendingApproval, outcome: Outcome): Settlement => {
        const settlement = { id, outcome, createdAtMs, expiresAtMs };
        ended.set(id, settlement);
        const [oldest = ""] = ended.keys();
        if (ended.size > REMEMBERED) ended.delete(oldest);
        return settlement;
      };

      /** The first call for a request counts, and later ones do nothing. */
      const settle = (id: string, outcome: Outcome, by?: string): void => {
        const entry = waiting.get(id);
        if (!entry) return;
        waiting.delete(id);
        const settlement = remember(entry.pending, outcome);
        entry.release();
        const { request } = entry.pending;
        note(`${id} (${request.toolName ?? request.title}): ${outcome}${by ? `, by ${by}` : ""}`);
        const payload: ResolvedApproval = {
          id,
          decision: decisionOf(outcome) ?? "deny",
          resolvedBy: by ?? null,
          ts: clock.unsafeCurrentTimeMillis(),
          request,
        };
        events.publish({ event: "plugin.approval.resolved", payload, ...APPROVERS });
        Deferred.unsafeDone(entry.done, Exit.succeed(settlement));
      };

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
        closing.start(undefined);
        events.publish({ event: "plugin.approval.requested", payload: pending, ...APPROVERS });
        if (!approve) return;
        void consult(approve, pending, asking.signal, reporter).then((outcome) => {
          answered = true;
          settle(id, outcome, decisionOf(outcome) ? "approver" : undefined);
        });
      };

      const startingWith = (start: string): Waiting | undefined => {
        const [only, another] = [...waiting.values()].filter(({ pending }) => pending.id.startsWith(start));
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
            else Deferred.unsafeDone(done, Exit.succeed(remember(pending, "no-route")));
            attendants.get(attended)?.(pending);
            const withdraw = Effect.sync(() => settle(id, "aborted"));
            return Effect.succeed<OpenApproval>({ pending, delivered, settled: Deferred.await(done), withdraw });
          }),
        list: Effect.sync(() => [...waiting.values()].map(({ pending }) => pending)),
        resolve: (id, decision, by) =>
          Effect.suspend(() => {
            const earlier = ended.get(id);
            if (earlier)
              return earlier.outcome === decision ? Effect.void : alreadySettled(decisionOf(earlier.outcome));
            const pending = (waiting.get(id) ?? startingWith(id))?.pending;
            if (!pending) return unknownApproval();
            if (!isOffered(pending, decision)) return notOffered(offered(pending.request.allowedDecisions));
            settle(pending.id, decision, by);
            return Effect.void;
          }),
        wait: (id) =>
          Effect.suspend(() => {
            const entry = waiting.get(id);
            if (entry) return Deferred.await(entry.done);
            const earlier = ended.get(id);
            return earlier ? Effect.succeed(earlier) : unknownApproval();
          }),
      };
    }),
  );
