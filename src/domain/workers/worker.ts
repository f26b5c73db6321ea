import * as Data from "effect/Data";
import type { WorkerLease } from "../contract/providers.js";
import { workerCodes } from "../diagnostics/codes/worker.js";
import type { Problem } from "../diagnostics/diagnostic.js";

export type WorkerState = "requested" | "provisioning" | "ready" | "destroying" | "destroyed" | "failed" | "orphaned";

/** One request for a machine, and what became of it. */
export interface Worker {
  readonly id: string;
  readonly profileId: string;
  readonly providerId: string;
  readonly state: WorkerState;
  readonly createdAtMs: number;
  readonly leaseId?: string;
  /** Why it failed or is orphaned, or else why the last call to its provider failed. */
  readonly error?: Problem;
}

export type SshEndpoint = NonNullable<WorkerLease["ssh"]>;

/** What is stored. It never holds key material. */
export interface WorkerRecord extends Worker, Pick<WorkerLease, "ssh" | "node"> {
  readonly idempotencyKey: string;
  readonly operationId: string;
  /** The profile's `settings`, as they were when the worker was asked for. */
  readonly profile: Readonly<Record<string, unknown>>;
  /** When its provider is to be called next. Without it, nothing is left to do. */
  readonly dueAtMs?: number;
  /** The rounds in a row that have failed. */
  readonly failures: number;
  /** The `provision` calls that have had no clear answer. Each may have allocated, or may do so yet. */
  readonly unanswered: number;
  /** When a `provision` call was last known to be under way. */
  readonly askedAtMs?: number;
  /** Why it will end as `failed` once it is torn down. */
  readonly doom?: Problem;
  /** Its provider has confirmed that nothing is left. */
  readonly released?: true;
}

export const workerOf = ({ id, profileId, providerId, state, createdAtMs, leaseId, error }: WorkerRecord): Worker => ({
  id,
  profileId,
  providerId,
  state,
  createdAtMs,
  ...(leaseId !== undefined && { leaseId }),
  ...(error && { error }),
});

export class WorkerError extends Data.TaggedError("WorkerError")<Problem & { readonly workerId?: string }> {}

export const workerProblem = (code: keyof typeof workerCodes, message: string): Problem => ({
  code,
  message,
  fix: workerCodes[code][1],
});

export const workerError = (code: keyof typeof workerCodes, message: string, workerId?: string): WorkerError =>
  new WorkerError({ ...workerProblem(code, message), ...(workerId && { workerId }) });
