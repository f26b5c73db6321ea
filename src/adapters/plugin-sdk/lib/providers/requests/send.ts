/** The requests that speech, media and search providers make. */
import { readProviderJsonObjectResponse } from "../../http/bodies.js";
import {
  createProviderOperationTimeoutResolver,
  type ProviderOperationDeadline,
  waitProviderOperationPollInterval,
} from "../../http/deadline.js";
import { assertOkOrThrowHttpError } from "../../http/provider-errors.js";
import { fetchWithTimeout } from "../../http/requests.js";
import { fetchWithSsrFGuard, type GuardedFetchOptions, type GuardedFetchResult } from "../../network/guarded-fetch.js";
import type { SsrFPolicy } from "../../network/policy.js";
import { resolvePositiveTimerTimeoutMs } from "../../timing/delays.js";
import { executeProviderOperationWithRetry, isTransientStatus, type RetryConfig, type RetryStage } from "./retry.js";

const DEFAULT_TIMEOUT_MS = 60_000;

interface Guard
  extends Pick<GuardedFetchOptions, "lookupFn" | "pinDns" | "dispatcherPolicy" | "auditContext" | "mode"> {
  ssrfPolicy?: SsrFPolicy;
  allowPrivateNetwork?: boolean;
}

/** Goes through the environment's proxy, if there is one, unless `mode` or `dispatcherPolicy` chooses the route. */
export const fetchWithTimeoutGuarded = (
  url: string,
  init: RequestInit,
  timeoutMs: number | undefined,
  fetchFn: typeof fetch,
  { ssrfPolicy, allowPrivateNetwork, lookupFn, pinDns, dispatcherPolicy, auditContext, mode }: Guard = {},
): Promise<GuardedFetchResult> =>
  fetchWithSsrFGuard({
    url,
    init,
    fetchImpl: fetchFn,
    timeoutMs: resolvePositiveTimerTimeoutMs(timeoutMs, DEFAULT_TIMEOUT_MS),
    policy: allowPrivateNetwork ? { ...ssrfPolicy, allowPrivateNetwork } : ssrfPolicy,
    mode: mode ?? (dispatcherPolicy ? "strict" : "trusted_env_proxy"),
    lookupFn,
    pinDns,
    dispatcherPolicy,
    auditContext,
  });

interface Post<Body> extends Guard {
  url: string;
  headers: Headers;
  body: Body;
  fetchFn: typeof fetch;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** A POST may start a billed job, so it is tried once unless this names another stage. */
  retryStage?: RetryStage;
  retry?: RetryConfig;
}

/** The caller judges the status, and calls `release`. With a `retryStage`, a status worth retrying throws. */
export const postMultipartRequest = (params: Post<RequestInit["body"]>): Promise<GuardedFetchResult> => {
  const { url, headers, body, signal, retryStage: stage, retry } = params;
  const operation = async (): Promise<GuardedFetchResult> => {
    const init = { method: "POST", headers, body, signal };
    const result = await fetchWithTimeoutGuarded(url, init, params.timeoutMs, params.fetchFn, params);
    if (stage && isTransientStatus(result.response.status)) {
      await assertOkOrThrowHttpError(result.response, "The provider's request failed").finally(result.release);
    }
    return result;
  };
  return stage ? executeProviderOperationWithRetry({ provider: "http", stage, retry, signal, operation }) : operation();
};

export const postJsonRequest = (params: Post<unknown>): Promise<GuardedFetchResult> =>
  postMultipartRequest({ ...params, body: JSON.stringify(params.body) });

interface Fetch {
  url: string;
  init?: RequestInit;
  /** A function is asked before each attempt. */
  timeoutMs?: number | (() => number);
  fetchFn: typeof fetch;
  provider?: string;
  /** With it, a failing status throws. */
  requestFailedMessage?: string;
  retry?: RetryConfig;
}

/** Not guarded: the address must be one that the plugin trusts. */
export const fetchProviderOperationResponse = (params: Fetch & { stage: RetryStage }): Promise<Response> => {
  const { url, init = {}, timeoutMs, provider = "http", stage, retry, requestFailedMessage: label } = params;
  const operation = async (): Promise<Response> => {
    const limit = typeof timeoutMs === "function" ? timeoutMs() : timeoutMs;
    const wait = resolvePositiveTimerTimeoutMs(limit, DEFAULT_TIMEOUT_MS);
    const response = await fetchWithTimeout(url, init, wait, params.fetchFn);
    if (label) await assertOkOrThrowHttpError(response, label, { requestHeaders: new Headers(init.headers) });
    return response;
  };
  return executeProviderOperationWithRetry({ provider, stage, retry, signal: init.signal ?? undefined, operation });
};

export const fetchProviderDownloadResponse = ({
  deadline,
  ...params
}: Fetch & { requestFailedMessage: string; deadline?: ProviderOperationDeadline }): Promise<Response> =>
  fetchProviderOperationResponse({
    ...params,
    stage: "download",
    timeoutMs: deadline
      ? createProviderOperationTimeoutResolver({ deadline, defaultTimeoutMs: deadline.timeoutMs ?? DEFAULT_TIMEOUT_MS })
      : params.timeoutMs,
  });

interface Poll<Payload> extends Guard {
  url: string;
  headers: Headers | (() => Headers);
  deadline: ProviderOperationDeadline;
  defaultTimeoutMs: number;
  fetchFn: typeof fetch;
  maxAttempts: number;
  pollIntervalMs: number;
  requestFailedMessage: string;
  timeoutMessage: string;
  isComplete(payload: Payload): boolean;
  getFailureMessage?(payload: Payload): string | undefined;
}

/** Guarded only if the caller gives one of the guard's options. */
const askOnce = async <Payload>(params: Poll<Payload>): Promise<Payload> => {
  const { url, fetchFn, requestFailedMessage: label } = params;
  const headers = typeof params.headers === "function" ? params.headers() : params.headers;
  const [init, timeoutMs] = [{ method: "GET", headers }, createProviderOperationTimeoutResolver(params)];
  const { allowPrivateNetwork, ssrfPolicy, dispatcherPolicy, auditContext, mode, pinDns } = params;
  const isGuarded =
    allowPrivateNetwork || ssrfPolicy || dispatcherPolicy || auditContext || mode || pinDns !== undefined;
  const { response, release }: { response: Response; release?(): Promise<void> } = isGuarded
    ? await fetchWithTimeoutGuarded(url, init, timeoutMs(), fetchFn, params)
    : { response: await fetchWithTimeout(url, init, timeoutMs(), fetchFn) };
  try {
    await assertOkOrThrowHttpError(response, label, { requestHeaders: headers });
    return (await readProviderJsonObjectResponse(response, label, { timeoutMs })) as Payload;
  } finally {
    await release?.();
  }
};

/** Asks after a job until it is complete, has failed, or has used up its attempts or its deadline. */
export const pollProviderOperationJson = async <Payload>(params: Poll<Payload>): Promise<Payload> => {
  for (let attempt = 1; attempt <= params.maxAttempts; attempt++) {
    if (attempt > 1) await waitProviderOperationPollInterval(params);
    const operation = (): Promise<Payload> => askOnce(params);
    const payload = await executeProviderOperationWithRetry({ provider: "http", stage: "poll", operation });
    if (params.isComplete(payload)) return payload;
    const failure = params.getFailureMessage?.(payload);
    if (failure) throw new Error(failure);
  }
  throw new Error(params.timeoutMessage);
};
