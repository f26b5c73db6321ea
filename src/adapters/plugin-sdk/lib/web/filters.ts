/** The filters of a search. A bad one is answered with a payload for the model, not thrown. */
import { isText } from "../../../../domain/data.js";

const DOCS = "https://docs.openclaw.ai/tools/web";

interface Refusal<Code extends string> {
  error: Code;
  message: string;
  docs: string;
}

const refuse = <Code extends string>(error: Code, message: string, docs = DOCS): Refusal<Code> => ({
  error,
  message,
  docs,
});

const ISO_DATE = /^(\d{4})-(\d\d)-(\d\d)$/;

const isCalendarDate = (iso: string): boolean => {
  const [year = Number.NaN, month = 1, day = 1] = ISO_DATE.exec(iso)?.slice(1).map(Number) ?? [];
  return new Date(Date.UTC(year, month - 1, day)).toJSON()?.startsWith(iso) ?? false;
};

/** Takes `YYYY-MM-DD` or `M/D/YYYY`, of a day that exists. */
export const normalizeToIsoDate = (value: string): string | undefined => {
  const [, month, day, year] = /^(\d\d?)\/(\d\d?)\/(\d{4})$/.exec(value.trim()) ?? [];
  const iso = month && day ? `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}` : value.trim();
  return isCalendarDate(iso) ? iso : undefined;
};

export const isoToPerplexityDate = (iso: string): string | undefined => {
  const [, year, month, day] = ISO_DATE.exec(iso) ?? [];
  return year && `${Number(month)}/${Number(day)}/${year}`;
};

export const FRESHNESS_TO_RECENCY: Record<string, string> = { pd: "day", pw: "week", pm: "month", py: "year" };

/** The two vocabularies: `pd`, `pw`, `pm`, `py` or `<date>to<date>`; and `day`, `week`, `month` or `year`. */
export type FreshnessProvider = "brave" | "perplexity";

export const normalizeFreshness = (value: string | undefined, provider: FreshnessProvider): string | undefined => {
  const text = value?.trim() ?? "";
  const names = Object.entries(FRESHNESS_TO_RECENCY).find((pair) => pair.includes(text.toLowerCase()));
  if (names) return provider === "brave" ? names[0] : names[1];
  const [, from = "", to = ""] = /^(.{10})to(.{10})$/.exec(text) ?? [];
  return provider === "brave" && isCalendarDate(from) && isCalendarDate(to) && from <= to ? text : undefined;
};

interface DateRangeParams {
  rawDateAfter?: string;
  rawDateBefore?: string;
  invalidDateAfterMessage: string;
  invalidDateBeforeMessage: string;
  invalidDateRangeMessage: string;
  docs?: string;
}

interface DateRange {
  dateAfter?: string;
  dateBefore?: string;
}

export const parseIsoDateRange = (
  params: DateRangeParams,
): DateRange | Refusal<"invalid_date" | "invalid_date_range"> => {
  const { rawDateAfter = "", rawDateBefore = "", docs } = params;
  const dateAfter = rawDateAfter ? normalizeToIsoDate(rawDateAfter) : undefined;
  const dateBefore = rawDateBefore ? normalizeToIsoDate(rawDateBefore) : undefined;
  if (rawDateAfter && !dateAfter) return refuse("invalid_date", params.invalidDateAfterMessage, docs);
  if (rawDateBefore && !dateBefore) return refuse("invalid_date", params.invalidDateBeforeMessage, docs);
  if (dateAfter && dateBefore && dateAfter > dateBefore) {
    return refuse("invalid_date_range", params.invalidDateRangeMessage, docs);
  }
  return { dateAfter, dateBefore };
};

export const parseWebSearchTimeFilters = (
  params: DateRangeParams & {
    rawFreshness?: string;
    freshnessProvider: FreshnessProvider;
    invalidFreshnessMessage: string;
    conflictingTimeFiltersMessage?: string;
  },
):
  | (DateRange & { freshness?: string })
  | Refusal<"invalid_freshness" | "invalid_date" | "invalid_date_range" | "conflicting_time_filters"> => {
  if (!params.rawFreshness) return parseIsoDateRange(params);
  const freshness = normalizeFreshness(params.rawFreshness, params.freshnessProvider);
  if (!freshness) return refuse("invalid_freshness", params.invalidFreshnessMessage, params.docs);
  if (!params.rawDateAfter && !params.rawDateBefore) return { freshness };
  const message = params.conflictingTimeFiltersMessage ?? "Give freshness or date_after/date_before, but not both.";
  return refuse("conflicting_time_filters", message, params.docs);
};

/** For a provider that takes no filters: refuses the first that the arguments hold. */
export const buildUnsupportedSearchFilterResponse = (
  args: Record<string, unknown>,
  provider: string,
  docs?: string,
): Refusal<string> | undefined => {
  const filter = ["country", "language", "freshness", "date_after", "date_before"].find((name) => isText(args[name]));
  if (!filter) return undefined;
  const code = filter.startsWith("date_") ? "unsupported_date_filter" : `unsupported_${filter}`;
  return refuse(code, `The ${provider} provider cannot filter by ${filter}. Search again without it.`, docs);
};
