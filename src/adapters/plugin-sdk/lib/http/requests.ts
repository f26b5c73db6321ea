import { isText } from "../../../../domain/data.js";
import { anySignal, buildTimeoutAbortSignal } from "../timing/timeout-signal.js";

export function normalizeBaseUrl(baseUrl: string | undefined, fallback: string): string;
export function normalizeBaseUrl(baseUrl: string | undefined, fallback?: string): string | undefined;
export function normalizeBaseUrl(baseUrl: string | undefined, fallback?: string): string | undefined {
  return [baseUrl, fallback]
    .find(isText)
    ?.trim()
    .replace(/(?<!\/)\/+$/, "");
}

/** Not guarded. The timeout ends when the headers arrive, while `init.signal` covers the body too. */
export const fetchWithTimeout = async (
  url: string,
  init: RequestInit,
  timeoutMs: number,
  fetchFn: typeof fetch = fetch,
): Promise<Response> => {
  const { signal, cleanup } = buildTimeoutAbortSignal({ timeoutMs: Math.max(timeoutMs, 1), url });
  try {
    return await fetchFn(url, { ...init, signal: anySignal(signal, init.signal) });
  } finally {
    cleanup();
  }
};
