/** One time limit for an operation that makes several requests. */
import { sleep } from "../timing/wait.js";

export interface ProviderOperationDeadline {
  label: string;
  deadlineAtMs?: number;
  timeoutMs?: number;
}

export const createProviderOperationDeadline = ({
  label,
  timeoutMs: given,
}: {
  label: string;
  timeoutMs?: number | (() => number);
}): ProviderOperationDeadline => {
  const timeoutMs = typeof given === "function" ? given() : given;
  return timeoutMs !== undefined && Number.isFinite(timeoutMs) && timeoutMs > 0
    ? { label, timeoutMs, deadlineAtMs: Date.now() + timeoutMs }
    : { label };
};

type Step = { deadline: ProviderOperationDeadline; defaultTimeoutMs: number };

/** What the next request may take. It throws once the time is up. */
export const resolveProviderOperationTimeoutMs = ({ deadline, defaultTimeoutMs }: Step): number => {
  const left = (deadline.deadlineAtMs ?? Infinity) - Date.now();
  if (left <= 0) throw new Error(`${deadline.label} timed out after ${deadline.timeoutMs}ms`);
  return Math.min(left, defaultTimeoutMs);
};

export const createProviderOperationTimeoutResolver = (step: Step) => (): number =>
  resolveProviderOperationTimeoutMs(step);

/** Waits no longer than the deadline, and throws if that has passed already. */
export const waitProviderOperationPollInterval = async (params: {
  deadline: ProviderOperationDeadline;
  pollIntervalMs: number;
}): Promise<void> =>
  sleep(resolveProviderOperationTimeoutMs({ deadline: params.deadline, defaultTimeoutMs: params.pollIntervalMs }));
