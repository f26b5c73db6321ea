/** One time limit for an operation that makes several requests. */

export interface ProviderOperationDeadline {
  label: string;
  deadlineAtMs?: number;
  timeoutMs?: number;
}

export const createProviderOperationDeadline = ({
  label,
  timeoutMs,
}: {
  label: string;
  timeoutMs?: number;
}): ProviderOperationDeadline =>
  timeoutMs !== undefined && Number.isFinite(timeoutMs) && timeoutMs > 0
    ? { label, timeoutMs, deadlineAtMs: Date.now() + timeoutMs }
    : { label };

type Step = { deadline: ProviderOperationDeadline; defaultTimeoutMs: number };

/** What the next request may take. It throws once the time is up. */
export const resolveProviderOperationTimeoutMs = ({ deadline, defaultTimeoutMs }: Step): number => {
  const left = (deadline.deadlineAtMs ?? Infinity) - Date.now();
  if (left <= 0) throw new Error(`${deadline.label} timed out after ${deadline.timeoutMs}ms`);
  return Math.min(left, defaultTimeoutMs);
};

export const createProviderOperationTimeoutResolver = (step: Step) => (): number =>
  resolveProviderOperationTimeoutMs(step);
