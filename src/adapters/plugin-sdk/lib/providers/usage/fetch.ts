import type { ProviderUsageSnapshot } from "../../../../../domain/contract/provider-hooks.js";
import type { Open } from "../../../../../domain/contract/values.js";
import { asRecord } from "../../coerce/records.js";
import { readProviderJsonResponse } from "../../http/bodies.js";
import { resolveTimerTimeoutMs } from "../../timing/delays.js";
import { anySignal } from "../../timing/timeout-signal.js";
import { buildUsageErrorSnapshot, buildUsageHttpErrorSnapshot, emptySnapshot } from "./snapshot.js";

/** Despite its name it gives the response. The time limit covers the body too. */
export const fetchJson = (
  url: string,
  init: RequestInit,
  timeoutMs: number,
  fetchFn: typeof fetch,
): Promise<Response> =>
  fetchFn(url, { ...init, signal: anySignal(AbortSignal.timeout(resolveTimerTimeoutMs(timeoutMs, 1)), init.signal) });

export interface UsageSource {
  provider: string;
  url: string;
  init?: { method?: string; body?: string; headers?: Record<string, string> };
  tokenExpiredStatuses?: readonly number[];
  read(body: Open): Partial<ProviderUsageSnapshot>;
}

/** A bad answer is a snapshot with an `error`; no answer in time is a rejection. */
export const usageFrom =
  ({ url, init, read, ...source }: UsageSource) =>
  async (token: string, timeoutMs: number, fetchFn: typeof fetch): Promise<ProviderUsageSnapshot> => {
    const { provider } = source;
    const headers = { Authorization: `Bearer ${token}`, Accept: "application/json", ...init?.headers };
    const response = await fetchJson(url, { method: "GET", ...init, headers }, timeoutMs, fetchFn);
    if (!response.ok) {
      response.body?.cancel().catch(() => {});
      return buildUsageHttpErrorSnapshot({ ...source, status: response.status });
    }
    return readProviderJsonResponse(response, "usage")
      .then((body) => ({ ...emptySnapshot(provider), ...read(asRecord(body)) }))
      .catch(() => buildUsageErrorSnapshot(provider, "Malformed usage response"));
  };
