import { withTimeout } from "./with-timeout.js";

/** Times a probe of a channel's service. With `onError`, a failure or a time-out is a result too. */
export const runChannelProbe = async <Result extends object>(
  timeoutMs: number | undefined,
  run: (clock: { startedAt: number; elapsedMs: () => number }) => Promise<Result>,
  onError?: (error: unknown) => Result,
): Promise<Result & { elapsedMs: number }> => {
  const startedAt = Date.now();
  const elapsedMs = (): number => Date.now() - startedAt;
  let result: Result;
  try {
    result = await withTimeout(run({ startedAt, elapsedMs }), timeoutMs ?? 0);
  } catch (error) {
    if (!onError) throw error;
    result = onError(error);
  }
  return { elapsedMs: elapsedMs(), ...result };
};
