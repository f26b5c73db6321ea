import { isPlaceholder, pointsElsewhere } from "../../../../../domain/auth/names.js";
import { getIn } from "../../../../../domain/data.js";
import { asNonArrayRecord } from "../../coerce/records.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { readProviderJsonResponse } from "../../http/bodies.js";
import { fetchWithSsrFGuard, type GuardedFetchOptions } from "../../network/guarded-fetch.js";
import { ssrfPolicyFromHttpBaseUrlAllowedHostname } from "../../network/policy.js";
import { buildTimeoutAbortSignal } from "../../timing/timeout-signal.js";
import type { CatalogCredential } from "../types.js";

const LABEL = "model discovery";
const TIMEOUT_MS = 5000;
const MAX_PAGES = 50;
const MAX_PAGE_BYTES = 4 * 1024 * 1024;

/** Where a page may hold the cursor for the next one, and the query parameter that takes it. */
const CURSORS = [
  ["next_cursor", "after"],
  ["last_id", "after_id"],
  ["lastId", "after_id"],
  ["nextPageToken", "pageToken"],
  ["next_page_token", "page_token"],
] as const;

const standardRows = (body: unknown): unknown[] => {
  const rows = Array.isArray(body) ? body : getIn(body, ["data"]);
  if (!Array.isArray(rows)) throw new Error(`${LABEL}: the answer has no "data" list. Give readRows for its shape.`);
  return rows;
};

const nextPage = (body: unknown, current: string): URL | undefined => {
  const page = asNonArrayRecord(body);
  const link = normalizeOptionalString(page.next) ?? normalizeOptionalString(getIn(page, ["links", "next"]));
  if (link) return new URL(link, current);
  const hasMore = page.has_more ?? page.hasMore;
  if (hasMore === false) return undefined;
  for (const [member, parameter] of CURSORS) {
    const cursor = normalizeOptionalString(page[member]);
    if (!cursor) continue;
    const url = new URL(current);
    url.searchParams.set(parameter, cursor);
    return url;
  }
  if (hasMore === true) throw new Error(`${LABEL}: a page says that there are more, but not where.`);
  return undefined;
};

export interface ModelListRequest extends CatalogCredential, Pick<GuardedFetchOptions, GuardOption> {
  providerId: string;
  endpoint: string;
  fetchGuard?: typeof fetchWithSsrFGuard;
  /** The default is a bearer token. */
  buildRequestHeaders?(credential: CatalogCredential): RequestInit["headers"];
  readRows?(body: unknown): readonly unknown[];
}

type GuardOption = "signal" | "timeoutMs" | "auditContext" | "policy" | "lookupFn" | "requireHttps";

export class LiveModelCatalogHttpError extends Error {
  override name = "LiveModelCatalogHttpError";
  readonly status: number;

  constructor(providerId: string, status: number) {
    super(`${providerId} answered the request for its models with HTTP ${status}.`);
    this.status = status;
  }
}

/** A config may hold a variable's name in place of a key, or a word for a secret that is elsewhere or not needed. */
const isMarker = (key: string): boolean =>
  /^[A-Z][A-Z0-9_]*_(?:KEY|TOKEN|PROFILE)$/.test(key) || pointsElsewhere(key) || isPlaceholder(key);

export const headersOf = (request: ModelListRequest): Headers => {
  const key = normalizeOptionalString(request.apiKey);
  const apiKey = key && !isMarker(key) ? key : undefined;
  const token = normalizeOptionalString(request.discoveryApiKey) ?? apiKey;
  const headers = new Headers(
    request.buildRequestHeaders?.({ apiKey, discoveryApiKey: token }) ??
      (token ? { authorization: `Bearer ${token}` } : {}),
  );
  if (!headers.has("accept")) headers.set("accept", "application/json");
  return headers;
};

/** Unless the request has a policy, its endpoint's host may be a private one. */
export const fetchCatalogPage = async (
  request: ModelListRequest,
  url: string,
  maxBytes = MAX_PAGE_BYTES,
): Promise<{ body: unknown; finalUrl: string }> => {
  const { providerId, signal, lookupFn, requireHttps, fetchGuard = fetchWithSsrFGuard } = request;
  const { response, finalUrl, release } = await fetchGuard({
    url,
    init: { headers: headersOf(request) },
    policy: request.policy ?? ssrfPolicyFromHttpBaseUrlAllowedHostname(request.endpoint),
    auditContext: request.auditContext ?? `${providerId}-model-discovery`,
    timeoutMs: request.timeoutMs ?? TIMEOUT_MS,
    signal,
    lookupFn,
    requireHttps,
  });
  try {
    if (!response.ok) throw new LiveModelCatalogHttpError(providerId, response.status);
    return { body: await readProviderJsonResponse(response, LABEL, { maxBytes }), finalUrl: finalUrl ?? url };
  } finally {
    await release();
  }
};

/**
 * Every row of a paged model list, within one time limit. It fails rather than return part of a list, or take the
 * credential to another origin.
 */
export const fetchLiveProviderModelRows = async (request: ModelListRequest): Promise<unknown[]> => {
  const { endpoint, readRows = standardRows, timeoutMs = TIMEOUT_MS } = request;
  const { origin } = new URL(endpoint);
  const { signal, cleanup } = buildTimeoutAbortSignal({ ...request, timeoutMs, url: endpoint, operation: LABEL });
  const pages = new Map<string, readonly unknown[]>();
  try {
    for (let url: URL | undefined = new URL(endpoint); url; ) {
      if (url.origin !== origin) throw new Error(`${LABEL}: the next page is not on ${origin}.`);
      if (pages.has(url.href) || pages.size === MAX_PAGES) throw new Error(`${LABEL}: the list's pages do not end.`);
      const { body, finalUrl } = await fetchCatalogPage({ ...request, signal }, url.href);
      pages.set(url.href, readRows(body));
      url = nextPage(body, finalUrl);
    }
  } finally {
    cleanup();
  }
  return [...pages.values()].flat();
};
