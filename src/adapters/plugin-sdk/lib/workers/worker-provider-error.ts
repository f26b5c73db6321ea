import { isRecord } from "../../../../domain/data.js";

const requireLeaseId = (leaseId: string): string => {
  if (leaseId.trim() === "") throw new TypeError("A clean-up report needs the id of the lease that it is about.");
  return leaseId.trim();
};

class WorkerProvisionCleanupCompleteError extends Error {
  override readonly name = "WorkerProvisionCleanupCompleteError";
  readonly code = "cleanup_complete";
  readonly leaseId: string;
  readonly provisionError: unknown;

  constructor(leaseId: string, provisionError: unknown) {
    super(provisionError instanceof Error ? provisionError.message : String(provisionError), { cause: provisionError });
    this.leaseId = requireLeaseId(leaseId);
    this.provisionError = provisionError;
  }
}

class WorkerProvisionCleanupError extends AggregateError {
  override readonly name = "WorkerProvisionCleanupError";
  readonly code = "cleanup_indeterminate";
  readonly leaseId: string;
  readonly provisionError: unknown;
  readonly cleanupError: unknown;

  constructor(leaseId: string, provisionError: unknown, cleanupError: unknown) {
    super([provisionError, cleanupError], "Provisioning failed, and so did the clean-up. The worker may still exist.");
    this.leaseId = requireLeaseId(leaseId);
    this.provisionError = provisionError;
    this.cleanupError = cleanupError;
  }
}

/** A worker provider's final refusal of a profile, which the host does not retry. All three kinds go by `code`. */
export class WorkerProviderError extends Error {
  override readonly name: string = "WorkerProviderError";
  readonly code = "invalid_profile";

  /** Provisioning failed, and what it had allocated is gone. */
  static cleanupComplete(leaseId: string, provisionError: unknown): WorkerProvisionCleanupCompleteError {
    return new WorkerProvisionCleanupCompleteError(leaseId, provisionError);
  }

  static isCleanupComplete(error: unknown): error is WorkerProvisionCleanupCompleteError {
    return isRecord(error) && error.code === "cleanup_complete";
  }

  /** Provisioning failed, and what it had allocated may remain. */
  static cleanupIndeterminate(
    leaseId: string,
    provisionError: unknown,
    cleanupError: unknown,
  ): WorkerProvisionCleanupError {
    return new WorkerProvisionCleanupError(leaseId, provisionError, cleanupError);
  }

  static isCleanupIndeterminate(error: unknown): error is WorkerProvisionCleanupError {
    return isRecord(error) && error.code === "cleanup_indeterminate";
  }
}
