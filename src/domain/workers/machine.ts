/**
 * A worker's life. `stepFor` says what to ask its provider, and `advance` what an answer or a request makes of it.
 *
 *   requested ─▶ provisioning ─▶ ready ─▶ destroying ─▶ destroyed, or failed if that was the reason for it
 *       │             │  └─────────┼──────────▲
 *       ▼             ▼            ▼
 *   destroyed       failed      orphaned, or destroyed
 *
 * The last three states are final, though a call to `destroy` may still be due in them.
 */
import type { WorkerLease } from "../contract/providers.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { isAlive, type LeaseStatus } from "./lease.js";
import { type WorkerRecord, type WorkerState, workerProblem } from "./worker.js";

export const RECONCILE_MS = 60_000;
export const CALL_TIMEOUT_MS = 5 * 60_000;

/** How long after its start an unanswered `provision` is expected to be able to allocate. */
const DOUBT_MS = 2 * CALL_TIMEOUT_MS;

const FIRST_RETRY_MS = 2_000;

const backOff = (failures: number): number => Math.min(RECONCILE_MS, FIRST_RETRY_MS * 2 ** (failures - 1));

const isFinal = (state: WorkerState): boolean => ["destroyed", "failed", "orphaned"].includes(state);

/** `locate` finds the lease of an operation that never answered, so that it can be released. */
export type Step = "provision" | "locate" | "check" | "release";

export const stepFor = ({ state, leaseId, dueAtMs }: WorkerRecord, now: number): Step | undefined => {
  if (dueAtMs === undefined || dueAtMs > now) return undefined;
  if (state === "requested" || state === "provisioning") return "provision";
  if (state === "ready") return "check";
  return leaseId === undefined ? "locate" : "release";
};

export type WorkerEvent =
  /** These three come from anyone, at any time. The last is the end of a `provision` that nobody waited for any more. */
  | { readonly type: "hurried" }
  | { readonly type: "destroy-requested" }
  | { readonly type: "straggled"; readonly leaseId: string | undefined }
  /** The rest come from the host that holds the worker's claim. This one is stored before each `provision`. */
  | { readonly type: "asking" }
  | { readonly type: "leased"; readonly lease: WorkerLease }
  | { readonly type: "located"; readonly leaseId: string }
  /** There will never be a usable lease. `left` is what the call may have left allocated. */
  | {
      readonly type: "refused";
      readonly problem: Problem;
      readonly left: "nothing" | "something";
      readonly leaseId?: string | undefined;
      readonly canLocate: boolean;
    }
  | { readonly type: "inspected"; readonly status: LeaseStatus }
  | { readonly type: "released" }
  | { readonly type: "threw"; readonly step: Step; readonly problem: Problem };

export const requested = (
  request: Pick<WorkerRecord, "id" | "idempotencyKey" | "operationId" | "profileId" | "providerId" | "profile">,
  now: number,
): WorkerRecord => ({ ...request, state: "requested", createdAtMs: now, dueAtMs: now, failures: 0, unanswered: 0 });

/** After a step that went well. */
const proceed = (record: WorkerRecord, changes: Partial<WorkerRecord>): WorkerRecord => ({
  ...record,
  failures: 0,
  error: record.doom,
  ...changes,
});

/** While an unanswered `provision` could still allocate, one more `destroy` stays due. */
const release = (record: WorkerRecord, now: number): WorkerRecord => {
  const { state, doom, leaseId, unanswered, askedAtMs = 0 } = record;
  const isInDoubt = leaseId !== undefined && unanswered > 0 && now < askedAtMs + DOUBT_MS;
  return proceed(record, {
    state: isFinal(state) ? state : doom ? "failed" : "destroyed",
    dueAtMs: isInDoubt ? askedAtMs + DOUBT_MS : undefined,
    released: true,
  });
};

const refuse = (record: WorkerRecord, event: WorkerEvent & { type: "refused" }, now: number): WorkerRecord => {
  const { problem, left, leaseId, canLocate } = event;
  const unanswered = Math.max(0, record.unanswered - 1);
  const doomed: WorkerRecord = { ...record, unanswered, leaseId, doom: record.doom ?? problem };
  if (left === "nothing" && (unanswered === 0 || leaseId !== undefined)) return release(doomed, now);
  if (leaseId !== undefined || canLocate) return proceed(doomed, { state: "destroying", dueAtMs: now });
  const fix = `Look at the provider for a machine of operation ${record.operationId}: the host cannot name it. ${problem.fix}`;
  return { ...doomed, state: "failed", dueAtMs: undefined, doom: { ...problem, fix }, error: { ...problem, fix } };
};

const inspect = (record: WorkerRecord, status: LeaseStatus, now: number): WorkerRecord => {
  if (record.state !== "ready") return isAlive(status) ? record : release(record, now);
  if (isAlive(status)) return proceed(record, { dueAtMs: now + RECONCILE_MS });
  if (status === "destroyed") return release(record, now);
  const doom = workerProblem("worker_orphaned", `The provider ${record.providerId} no longer knows the lease.`);
  return proceed({ ...record, doom }, { state: "orphaned", dueAtMs: undefined });
};

/** It gives the same record if nothing changes. */
export const advance = (record: WorkerRecord, event: WorkerEvent, now: number): WorkerRecord => {
  const { state } = record;
  switch (event.type) {
    case "hurried":
      return isFinal(state) ? record : { ...record, dueAtMs: now };
    case "destroy-requested":
      if (state === "requested") return release(record, now);
      if (!isFinal(state)) return proceed(record, { state: "destroying", dueAtMs: now });
      return record.leaseId !== undefined && !record.released ? { ...record, dueAtMs: now } : record;
    case "straggled": {
      const doubted = { ...record, unanswered: Math.max(1, record.unanswered), askedAtMs: now };
      const leaseId = record.leaseId ?? event.leaseId;
      const isOver = state === "destroyed" || state === "failed" || record.released;
      return isOver && leaseId !== undefined ? { ...doubted, leaseId, dueAtMs: now, released: undefined } : doubted;
    }
    case "asking": {
      if (isFinal(state)) return record;
      const next = state === "requested" ? "provisioning" : state;
      return { ...record, state: next, unanswered: record.unanswered + 1, askedAtMs: now };
    }
    case "leased": {
      const leased = { ...record, ...event.lease, unanswered: record.unanswered - 1 };
      return proceed(leased, state === "provisioning" ? { state: "ready", dueAtMs: now + RECONCILE_MS } : {});
    }
    case "located":
      return proceed(record, { leaseId: event.leaseId });
    case "refused":
      return refuse(record, event, now);
    case "inspected":
      return inspect(record, event.status, now);
    case "released":
      return release(record, now);
    case "threw": {
      // A teardown that was asked for during the call does not wait for that call's next try.
      if (state === "destroying" && (event.step === "provision" || event.step === "check")) return record;
      const failures = record.failures + 1;
      return { ...record, failures, error: event.problem, dueAtMs: now + backOff(failures) };
    }
  }
};
