import { getIn } from "../../../../../domain/data.js";
import { asNonArrayRecord } from "../../coerce/records.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { readProviderJsonResponse } from "../../http/bodies.js";
import { fetchWithSsrFGuard } from "../../network/guarded-fetch.js";
import { ssrfPolicyFromHttpBaseUrlAllowedHostname } from "../../network/policy.js";
import { buildTimeoutAbortSignal } from "../../timing/timeout-signal.js";

const LABEL = "model discovery";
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

/** Every row of a paged model list. It fails rather than return part of one, or take `headers` to another origin. */
export const fetchModelRows = async (params: {
  url: string;
  headers: Headers;
  timeoutMs: number;
  signal?: AbortSignal;
  readRows?(body: unknown): readonly unknown[];
}): Promise<unknown[]> => {
  const { headers, readRows = standardRows } = params;
  const { origin } = new URL(params.url);
  const policy = ssrfPolicyFromHttpBaseUrlAllowedHostname(params.url);
  const { signal, cleanup } = buildTimeoutAbortSignal({ ...params, operation: LABEL });

  const fetchPage = async (url: string): Promise<{ body: unknown; finalUrl: string }> => {
    const request = { url, init: { headers }, policy, signal, auditContext: LABEL };
    const { response, finalUrl, release } = await fetchWithSsrFGuard(request);
    try {
      const { ok, status } = response;
      if (!ok) throw Object.assign(new Error(`${LABEL}: ${origin} answered with HTTP ${status}.`), { status });
      return { body: await readProviderJsonResponse(response, LABEL, { maxBytes: MAX_PAGE_BYTES }), finalUrl };
    } finally {
      await release();
    }
  };

  const pages = new Map<string, readonly unknown[]>();
  try {
    for (let url: URL | undefined = new URL(params.url); url; ) {
      if (url.origin !== origin) throw new Error(`${LABEL}: the next page is not on ${origin}.`);
      if (pages.has(url.href) || pages.size === MAX_PAGES) throw new Error(`${LABEL}: the list's pages do not end.`);
      const { body, finalUrl } = await fetchPage(url.href);
      pages.set(url.href, readRows(body));
      url = nextPage(body, finalUrl);
    }
  } finally {
    cleanup();
  }
  return [...pages.values()].flat();
};
