import { getIn, isRecord } from "../../../../../domain/data.js";
import { parseStrictFiniteNumber } from "../../coerce/numbers.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { readProviderJsonResponse } from "../../http/bodies.js";
import { buildTimeoutAbortSignal } from "../../timing/timeout-signal.js";
import {
  buildUsageErrorSnapshot,
  buildUsageHttpErrorSnapshot,
  emptySnapshot,
  type ProviderUsageSnapshot,
} from "./snapshot.js";

const PROVIDER = "deepseek";
const BALANCE_URL = "https://api.deepseek.com/user/balance";
const SIGNS = new Map([
  ["USD", "$"],
  ["CNY", "¥"],
  ["RMB", "¥"],
]);

interface Balance {
  currency: string;
  total: number;
  granted: number;
  toppedUp: number;
}

const readBalances = (body: unknown): Balance[] => {
  const rows = getIn(body, ["balance_infos"]);
  return (Array.isArray(rows) ? rows.filter(isRecord) : []).flatMap((row) => {
    const total = parseStrictFiniteNumber(row.total_balance);
    if (total === undefined) return [];
    return {
      currency: normalizeOptionalString(row.currency)?.toUpperCase() ?? "",
      total,
      granted: parseStrictFiniteNumber(row.granted_balance) ?? 0,
      toppedUp: parseStrictFiniteNumber(row.topped_up_balance) ?? 0,
    };
  });
};

const describe = ({ currency, total, granted, toppedUp }: Balance): string[] => {
  const sign = SIGNS.get(currency);
  const money = (amount: number): string =>
    sign ? sign + amount.toFixed(2) : `${amount.toFixed(2)} ${currency}`.trim();
  return [
    `Balance ${money(total)}`,
    ...(granted > 0 ? [`Granted ${money(granted)}`] : []),
    ...(toppedUp > 0 && toppedUp !== total ? [`Topped up ${money(toppedUp)}`] : []),
  ];
};

const toSnapshot = (body: unknown): ProviderUsageSnapshot => {
  const balances = readBalances(body);
  if (balances.length === 0) return buildUsageErrorSnapshot(PROVIDER, "No balance data");
  return {
    ...emptySnapshot(PROVIDER),
    billing: balances
      .filter(({ total }) => total >= 0)
      .map(({ total, currency }) => ({ type: "balance", amount: total, unit: currency || "credits" })),
    summary: balances.flatMap(describe).join(" · "),
    ...(getIn(body, ["is_available"]) === false && { plan: "Unavailable" }),
  };
};

/** The account's balances. A bad answer is a snapshot with an `error`; no answer in time is a rejection. */
export const fetchDeepSeekUsage = async (
  apiKey: string,
  timeoutMs: number,
  fetchFn: typeof fetch,
): Promise<ProviderUsageSnapshot> => {
  const { signal, cleanup } = buildTimeoutAbortSignal({ timeoutMs: Math.max(timeoutMs, 1), url: BALANCE_URL });
  try {
    const headers = { Authorization: `Bearer ${apiKey}`, Accept: "application/json" };
    const response = await fetchFn(BALANCE_URL, { method: "GET", headers, signal });
    if (!response.ok) {
      response.body?.cancel().catch(() => {});
      return buildUsageHttpErrorSnapshot({ provider: PROVIDER, status: response.status });
    }
    return await readProviderJsonResponse(response, "usage").then(toSnapshot, () =>
      buildUsageErrorSnapshot(PROVIDER, "Malformed usage response"),
    );
  } finally {
    cleanup();
  }
};
