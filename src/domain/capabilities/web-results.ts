/** What a model is shown of a web provider's answer. Each piece of prose in it is fenced, exactly once. */
import { definedFields, isRecord, isText } from "../data.js";
import { fenced, unfenced } from "../messaging/external-content.js";

type Payload = Readonly<Record<string, unknown>>;

const MAX_RESULTS = 50;
const MAX_URL_CHARS = 2_048;
const MAX_LABEL_CHARS = 256;
const MAX_SNIPPET_CHARS = 4_000;
const MAX_ANSWER_CHARS = 20_000;

const cut = (text: string, most: number): string => text.slice(0, most).toWellFormed();

export const webAddress = (value: unknown): string | undefined => {
  const url = isText(value) && URL.canParse(value.trim()) ? new URL(value.trim()) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined;
};

const linkIn = (value: unknown): string | undefined =>
  isText(value) && value.length <= MAX_URL_CHARS ? webAddress(value) : undefined;

const listIn = (value: unknown): ReadonlyArray<unknown> => (Array.isArray(value) ? value.slice(0, MAX_RESULTS) : []);

const fencer =
  (source: "web_search" | "web_fetch", id: string) =>
  (text: unknown, most: number, includeWarning = false): string | undefined =>
    isText(text) ? fenced(cut(unfenced(text), most), { source, includeWarning }, id) : undefined;

const errorIn = ({ error, message }: Payload): string | undefined =>
  error === undefined || error === null
    ? undefined
    : [isText(error) ? error : JSON.stringify(error), message].filter(isText).join(": ");

/** One of OpenClaw's four shapes: `error`, `results`, `answer` or `raw`. */
export const searchOutput = (provider: string, query: unknown, payload: Payload, id: string): Payload => {
  const fence = fencer("web_search", id);
  const error = errorIn(payload);
  if (error !== undefined) {
    const message = fence(error, MAX_SNIPPET_CHARS);
    return definedFields({ kind: "error", provider, error: "provider_error", message, docs: linkIn(payload.docs) });
  }
  const common = {
    provider,
    query,
    tookMs: [payload.tookMs].find(Number.isFinite),
    externalContent: { untrusted: true, source: "web_search", wrapped: true, provider },
    cached: payload.cached === true || undefined,
  };
  if (Array.isArray(payload.results) && payload.results.every(isRecord)) {
    const results = (listIn(payload.results) as ReadonlyArray<Payload>)
      .map((row) =>
        definedFields({
          title: fence(row.title, MAX_LABEL_CHARS) ?? "",
          url: linkIn(row.url),
          snippet: fence(
            [row.snippet, row.description, listIn(row.snippets).filter(isText).join("\n")].find(isText),
            MAX_SNIPPET_CHARS,
          ),
          published: [row.published].find((date) => isText(date) && /^\d{4}-\d\d-\d\d[\dT :.Z+-]{0,24}$/.test(date)),
          siteName: fence(row.siteName, MAX_LABEL_CHARS),
        }),
      )
      .filter(({ url }) => url);
    return definedFields({ kind: "results", ...common, count: results.length, results });
  }
  if (!isText(payload.content)) return { kind: "raw", provider, data: payload };
  const citations = listIn(payload.citations)
    .map((given) => (isRecord(given) ? given : { url: given }))
    .map(({ url, title }: Payload) => definedFields({ url: linkIn(url), title: fence(title, MAX_LABEL_CHARS) }))
    .filter(({ url }) => url);
  const content = fence(payload.content, MAX_ANSWER_CHARS);
  return definedFields({ kind: "answer", ...common, content, citations: citations.length > 0 ? citations : undefined });
};

export interface PageRequest {
  readonly url: string;
  readonly extractMode: "markdown" | "text";
  readonly maxChars: number;
}

const token = (value: unknown): string | undefined =>
  isText(value) && /^[\w .;=/+-]{1,128}$/.test(value) ? value : undefined;

export const pageOutput = (
  provider: string,
  { url, extractMode, maxChars }: PageRequest,
  payload: Payload,
  { id, fetchedAt, tookMs }: { readonly id: string; readonly fetchedAt: string; readonly tookMs: number },
): Payload => {
  const fence = fencer("web_fetch", id);
  const whole = unfenced(String(payload.text));
  const text = fence(whole, maxChars, true) ?? "";
  return definedFields({
    url,
    finalUrl: linkIn(payload.finalUrl) ?? url,
    status: [payload.status].find(Number.isInteger) ?? 200,
    contentType: token(payload.contentType),
    title: fence(payload.title, MAX_LABEL_CHARS),
    warning: fence(payload.warning, MAX_LABEL_CHARS),
    extractMode,
    extractor: token(payload.extractor) ?? provider,
    externalContent: { untrusted: true, source: "web_fetch", wrapped: true, provider },
    truncated: whole.length > maxChars || payload.truncated === true,
    length: text.length,
    rawLength: [payload.rawLength].find(Number.isInteger) ?? whole.length,
    fetchedAt,
    tookMs,
    text,
    cached: payload.cached === true || undefined,
  });
};

/** A page that a provider could not get is a failure, so that the next is tried. */
export const pageIn = (payload: Payload): Payload => {
  const error = errorIn(payload);
  if (error !== undefined || typeof payload.text !== "string")
    throw new Error(error ?? "result.text must be a string.");
  return payload;
};
