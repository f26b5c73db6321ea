/** Remote media. Every request goes through the fetch guard, and every body is counted as it comes. */
import { unescape as percentDecode } from "node:querystring";
import { formatErrorMessage } from "../errors/format.js";
import { sanitizeUntrustedFileName } from "../files/paths.js";
import { chunksOf, limitBytes, readByteStreamWithLimit } from "../http/streams.js";
import { fetchWithSsrFGuard, type GuardedFetchOptions, type GuardedFetchResult } from "../network/guarded-fetch.js";
import { parseHttpUrl } from "../network/hostnames.js";
import { SsrFBlockedError, type SsrFPolicy } from "../network/policy.js";
import { isTransientNetworkError } from "../network/transient-errors.js";
import { type RetryOptions, retryAsync } from "../timing/retry.js";
import { buildTimeoutAbortSignal } from "../timing/timeout-signal.js";
import { sleepWithAbort } from "../timing/wait.js";
import { getFileExtension } from "./kinds.js";
import { MAX_DOCUMENT_BYTES } from "./limits.js";
import { detectMime, extensionForMime } from "./mime.js";
import { type SavedMedia, saveMediaStream } from "./store.js";

export type MediaFetchErrorCode = "max_bytes" | "http_error" | "fetch_failed";

export class MediaFetchError extends Error {
  override name = "MediaFetchError";
  readonly code: MediaFetchErrorCode;
  readonly status?: number;

  constructor(code: MediaFetchErrorCode, message: string, options?: { cause?: unknown; status?: number }) {
    super(message, options);
    this.code = code;
    this.status = options?.status;
  }
}

interface BodyOptions {
  filePathHint?: string;
  maxBytes?: number;
  readIdleTimeoutMs?: number;
}

type Route = Pick<GuardedFetchOptions, "dispatcherPolicy" | "lookupFn">;

export interface FetchMediaOptions
  extends BodyOptions,
    Route,
    Pick<GuardedFetchOptions, "url" | "fetchImpl" | "beforeRequest" | "maxRedirects" | "requireHttps" | "timeoutMs"> {
  requestInit?: RequestInit;
  responseHeaderTimeoutMs?: number;
  ssrfPolicy?: SsrFPolicy;
  /** Other ways to connect, tried in turn for as long as `shouldRetryFetchError` agrees. */
  dispatcherAttempts?: Route[];
  shouldRetryFetchError?: (error: unknown) => boolean;
  /** For the whole download. There is one try without it. */
  retry?: RetryOptions;
  trustExplicitProxyDns?: boolean;
}

export interface SaveOptions extends BodyOptions {
  fallbackContentType?: string;
  subdir?: string;
  originalFilename?: string;
  /** Called before each request, and before the file is kept. What it throws stops the download. */
  assertCurrent?: () => void;
}

export type SavedRemoteMedia = SavedMedia & { fileName?: string };

const SILENCE_MS = 60_000;

/** Only the origin is named: services put tokens in the path and in the query. */
const failure = (code: MediaFetchErrorCode, url: string, why: string, options?: { cause?: unknown; status?: number }) =>
  new MediaFetchError(code, `Media from ${parseHttpUrl(url)?.origin ?? "that address"} ${why}`, options);

const unreachable = (url: string, cause: unknown): MediaFetchError =>
  cause instanceof MediaFetchError
    ? cause
    : failure("fetch_failed", url, `could not be fetched: ${formatErrorMessage(cause)}`, { cause });

export const parseMediaContentLength = (raw: string | null): number | null => {
  if (raw === null) return null;
  const [first = "", ...repeats] = raw.split(",").map((part) => part.trim());
  if (/^\d+$/.test(first) && Number.isSafeInteger(Number(first)) && repeats.every((part) => part === first)) {
    return Number(first);
  }
  throw Object.assign(new Error("The Content-Length header is not a number of bytes."), { code: "http_error" });
};

async function* bodyOf(response: Response, url: string, maxBytes: number, idleMs = SILENCE_MS): AsyncGenerator<Buffer> {
  const { ok, status, headers } = response;
  const onOverflow = () => failure("max_bytes", url, `exceeds the limit of ${maxBytes} bytes.`);
  try {
    if (!ok) throw failure("http_error", url, `was refused with HTTP ${status}.`, { status });
    if ((parseMediaContentLength(headers.get("content-length")) ?? 0) > maxBytes) throw onOverflow();
    yield* limitBytes(chunksOf(response, { chunkTimeoutMs: idleMs }), { maxBytes, onOverflow });
  } catch (error) {
    response.body?.cancel().catch(() => {});
    throw unreachable(url, error);
  }
}

const nameOf = ({ headers }: Response, url: string, hint = ""): string | undefined => {
  const disposition = headers.get("content-disposition") ?? "";
  const [, encoded] = /\bfilename\*\s*=\s*"?[\w-]*'[\w-]*'([^;"]+)/i.exec(disposition) ?? [];
  const [, quoted, bare] = /\bfilename\s*=\s*(?:"((?:\\.|[^"\\])*)"|([^;]+))/i.exec(disposition) ?? [];
  const names = [
    percentDecode(encoded ?? ""),
    quoted ?? bare ?? "",
    hint,
    percentDecode(parseHttpUrl(url)?.pathname ?? ""),
  ];
  return names.map((name) => sanitizeUntrustedFileName(name, "")).find(Boolean);
};

const withExtension = (name: string | undefined, type: string | undefined): string | undefined =>
  name && !getFileExtension(name) ? `${name}${extensionForMime(type) ?? ""}` : name;

const connect = async (options: FetchMediaOptions): Promise<GuardedFetchResult> => {
  const {
    url,
    requestInit: init,
    ssrfPolicy: policy,
    responseHeaderTimeoutMs = options.timeoutMs ?? SILENCE_MS,
  } = options;
  const routes = options.dispatcherAttempts?.length ? options.dispatcherAttempts : [options];
  for (let index = 0; ; index++) {
    const { dispatcherPolicy, lookupFn = options.lookupFn } = routes[index] ?? {};
    const trusted = options.trustExplicitProxyDns && dispatcherPolicy?.mode === "explicit-proxy";
    const mode = trusted ? "trusted_explicit_proxy" : "strict";
    const { signal, cleanup } = buildTimeoutAbortSignal({ timeoutMs: responseHeaderTimeoutMs, url });
    const { fetchImpl, beforeRequest, maxRedirects, requireHttps, timeoutMs } = options;
    const guard = { fetchImpl, beforeRequest, maxRedirects, requireHttps, timeoutMs, auditContext: "media download" };
    try {
      return await fetchWithSsrFGuard({ ...guard, url, init, policy, dispatcherPolicy, lookupFn, mode, signal });
    } catch (error) {
      if (index + 1 >= routes.length || !options.shouldRetryFetchError?.(error)) throw unreachable(url, error);
    } finally {
      cleanup();
    }
  }
};

const mayPass = (error: unknown): boolean => {
  if (!(error instanceof MediaFetchError) || error.cause instanceof SsrFBlockedError) return false;
  return error.status ? error.status === 408 || error.status >= 500 : isTransientNetworkError(error.cause);
};

const download = <A>(options: FetchMediaOptions, use: (response: Response, url: string) => Promise<A>): Promise<A> => {
  const { retry = { attempts: 1 } } = options;
  const signal = options.requestInit?.signal ?? undefined;
  const attempt = async (): Promise<A> => {
    const { response, finalUrl, release } = await connect(options);
    return use(response, finalUrl).finally(release);
  };
  return retryAsync(attempt, {
    sleep: (ms) => sleepWithAbort(ms, signal),
    ...retry,
    shouldRetry: (error, count) => !signal?.aborted && (retry.shouldRetry ?? mayPass)(error, count),
  });
};

export const readRemoteMediaBuffer = (
  options: FetchMediaOptions,
): Promise<{ buffer: Buffer; contentType?: string; fileName?: string }> =>
  download(options, async (response, url) => {
    const { maxBytes = MAX_DOCUMENT_BYTES, readIdleTimeoutMs, filePathHint } = options;
    const buffer = await readByteStreamWithLimit(bodyOf(response, url, maxBytes, readIdleTimeoutMs), { maxBytes });
    const filePath = nameOf(response, url, filePathHint);
    const contentType = await detectMime({ buffer, filePath, headerMime: response.headers.get("content-type") });
    return { buffer, contentType, fileName: withExtension(filePath, contentType) };
  });

/** Straight to the disk, so that a large file is never in memory. */
export const saveResponseMedia = async (
  response: Response,
  options: SaveOptions & { sourceUrl?: string } = {},
): Promise<SavedRemoteMedia> => {
  const { sourceUrl = response.url, maxBytes = MAX_DOCUMENT_BYTES, subdir, originalFilename } = options;
  const name = nameOf(response, sourceUrl, options.filePathHint);
  const claimed = response.headers.get("content-type") ?? undefined;
  const type = !claimed || /octet-stream/i.test(claimed) ? (options.fallbackContentType ?? claimed) : claimed;
  async function* body(): AsyncGenerator<Buffer> {
    yield* bodyOf(response, sourceUrl, maxBytes, options.readIdleTimeoutMs);
    options.assertCurrent?.();
  }
  const saved = await saveMediaStream(body(), type, subdir, maxBytes, originalFilename, name);
  return { ...saved, fileName: withExtension(name, saved.contentType) };
};

export const saveRemoteMedia = (options: FetchMediaOptions & SaveOptions): Promise<SavedRemoteMedia> => {
  const beforeRequest = (): unknown => {
    options.assertCurrent?.();
    return options.beforeRequest?.();
  };
  return download({ ...options, beforeRequest }, (response, sourceUrl) =>
    saveResponseMedia(response, { ...options, sourceUrl }),
  );
};
