import type { RuntimeEnv } from "../logging/terminal.js";
import { sleep } from "./wait.js";

/** Asks until a channel's helper program answers. An abort ends the wait quietly, and a timeout rejects. */
export const waitForTransportReady = async (params: {
  label: string;
  timeoutMs: number;
  logAfterMs?: number;
  logIntervalMs?: number;
  pollIntervalMs?: number;
  abortSignal?: AbortSignal;
  runtime: Pick<RuntimeEnv, "error">;
  check: () => Promise<{ ok: boolean; error?: string | null }>;
}): Promise<void> => {
  const { label, timeoutMs, logIntervalMs = 30_000, pollIntervalMs = 150, abortSignal } = params;
  const start = Date.now();
  let nextLogMs = params.logAfterMs ?? timeoutMs;
  while (!abortSignal?.aborted) {
    const { ok, error } = await params.check();
    if (ok || abortSignal?.aborted) return;
    const waited = Date.now() - start;
    const message = `${label} is not ready after ${waited} ms (${error ?? "no reason given"}).`;
    if (!(waited < timeoutMs)) throw Object.assign(new Error(message), { code: "transport_not_ready" });
    if (waited >= nextLogMs) {
      params.runtime.error(message);
      nextLogMs = waited + logIntervalMs;
    }
    await sleep(Math.min(Math.max(pollIntervalMs, 10), timeoutMs - waited), abortSignal).catch(() => {});
  }
};
