/** Each step of the state machine as calls to a provider. Whatever the provider does, a step ends in an event. */
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { copyData, formatIssues } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { isAlive, type LeaseStatus, leaseIdIn, readLease, readStatus } from "../../domain/workers/lease.js";
import type { Step, WorkerEvent } from "../../domain/workers/machine.js";
import { type WorkerRecord, workerProblem } from "../../domain/workers/worker.js";
import type { Fault, HeldProvider } from "./providers.js";

export interface Attempt extends HeldProvider {
  readonly step: Step;
  readonly record: WorkerRecord;
  /** Hears of a `provision` that ends after the host has stopped waiting for it. */
  readonly onStraggler: (event: WorkerEvent) => void;
}

/** Whether the step calls `provision`. A provider that cannot name an operation's lease is made to adopt it. */
export const provisions = (step: Step, { provider }: HeldProvider): boolean =>
  step === "provision" || (step === "locate" && !provider.resolveAllocation);

/** Each call gets its own copy of the profile, which it may change. */
export const leaseArgument = ({ leaseId = "", profile }: WorkerRecord) => ({ leaseId, profile: copyData(profile) });

const threw = ({ step }: Attempt, { problem }: Fault): WorkerEvent => ({ type: "threw", step, problem });

/** The `code` of each kind of `WorkerProviderError`. */
const FINAL_ERRORS = [
  { code: "invalid_profile", as: "worker_profile_invalid", left: "nothing" },
  { code: "cleanup_complete", as: "worker_provision_failed", left: "nothing" },
  { code: "cleanup_indeterminate", as: "worker_provision_failed", left: "something" },
] as const;

const codeOf = ({ thrown }: Fault): unknown => (thrown as { code?: unknown } | null | undefined)?.code;

const provision = (attempt: Attempt): Effect.Effect<WorkerEvent> => {
  const { provider, call, record, onStraggler } = attempt;
  const refused = (problem: Problem, left: "nothing" | "something", from: unknown): WorkerEvent => {
    return { type: "refused", problem, left, leaseId: leaseIdIn(from), canLocate: Boolean(provider.resolveAllocation) };
  };
  const asked = call("provision", async (signal): Promise<WorkerEvent> => {
    const options = { profileId: record.profileId, signal, assertCurrent: () => signal.throwIfAborted() };
    let given: unknown;
    try {
      given = await provider.provision(copyData(record.profile), record.operationId, options);
    } finally {
      if (signal.aborted) onStraggler({ type: "straggled", leaseId: leaseIdIn(given) });
    }
    return Either.match(readLease(given), {
      onRight: (lease) => ({ type: "leased", lease }),
      onLeft: (issue) => {
        const message = `${provider.id} gave a malformed lease: ${formatIssues([issue], ["lease"])}.`;
        return refused(workerProblem("worker_lease_invalid", message), "something", given);
      },
    });
  });
  return Effect.map(
    asked,
    Either.getOrElse((fault) => {
      const final = FINAL_ERRORS.find(({ code }) => code === codeOf(fault));
      if (!final) return threw(attempt, fault);
      return refused(workerProblem(final.as, fault.problem.message), final.left, fault.thrown);
    }),
  );
};

const resolveAllocation = (attempt: Attempt): Effect.Effect<WorkerEvent> =>
  Effect.map(
    attempt.call("resolveAllocation", async (): Promise<WorkerEvent> => {
      const { provider, record } = attempt;
      const leaseId = leaseIdIn(await provider.resolveAllocation?.(copyData(record.profile), record.operationId));
      if (leaseId === undefined) throw new Error("its answer has no leaseId.");
      return { type: "located", leaseId };
    }),
    Either.getOrElse((fault): WorkerEvent => {
      if (codeOf(fault) !== "invalid_profile") return threw(attempt, fault);
      const problem = workerProblem("worker_profile_invalid", fault.problem.message);
      return { type: "refused", problem, left: "something", canLocate: false };
    }),
  );

const inspect = ({ provider, call, record }: Attempt) =>
  call("inspect", async () =>
    Either.getOrThrowWith(
      readStatus(await provider.inspect(leaseArgument(record))),
      (issue) => new Error(`${formatIssues([issue], ["answer"])}.`),
    ),
  );

const isGone = (status: Either.Either<LeaseStatus, Fault>): boolean => Either.isRight(status) && !isAlive(status.right);

/** A lease is renewed even when `inspect` cannot tell, or a fault in that call alone would let it lapse. */
const check = Effect.fnUntraced(function* (attempt: Attempt) {
  const { provider, call, record } = attempt;
  const status = yield* inspect(attempt);
  const renewal =
    provider.renew && !isGone(status)
      ? yield* call("renew", async () => provider.renew?.(record.leaseId ?? ""))
      : Either.void;
  return Either.match(Either.all({ status, renewal }), {
    onLeft: (fault) => threw(attempt, fault),
    onRight: ({ status }): WorkerEvent => ({ type: "inspected", status }),
  });
});

/** `destroy` resolves only on proof. When it fails, the lease may be gone all the same. */
const release = Effect.fnUntraced(function* (attempt: Attempt) {
  const destroyed = yield* attempt.call("destroy", () => attempt.provider.destroy(leaseArgument(attempt.record)));
  if (Either.isLeft(destroyed) && !isGone(yield* inspect(attempt))) return threw(attempt, destroyed.left);
  return { type: "released" } satisfies WorkerEvent;
});

export const take = (attempt: Attempt): Effect.Effect<WorkerEvent> => {
  if (provisions(attempt.step, attempt)) return provision(attempt);
  return { provision, locate: resolveAllocation, check, release }[attempt.step](attempt);
};
