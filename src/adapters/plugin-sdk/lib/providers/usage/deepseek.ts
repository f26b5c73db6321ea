import type { Open } from "../../../../../domain/contract/values.js";
import { parseStrictFiniteNumber } from "../../coerce/numbers.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { recordsIn } from "../fields.js";
import { usageFrom } from "./fetch.js";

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

const readBalances = (body: Open): Balance[] =>
  recordsIn(body.balance_infos).flatMap((row) => {
    const total = parseStrictFiniteNumber(row.total_balance);
    if (total === undefined) return [];
    return {
      currency: normalizeOptionalString(row.currency)?.toUpperCase() ?? "",
      total,
      granted: parseStrictFiniteNumber(row.granted_balance) ?? 0,
      toppedUp: parseStrictFiniteNumber(row.topped_up_balance) ?? 0,
    };
  });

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

export const fetchDeepSeekUsage = usageFrom({
  provider: "deepseek",
  url: "https://api.deepseek.com/user/balance",
  read: (body) => {
    const balances = readBalances(body);
    if (balances.length === 0) return { error: "No balance data" };
    return {
      billing: balances
        .filter(({ total }) => total >= 0)
        .map(({ total, currency }) => ({ type: "balance", amount: total, unit: currency || "credits" })),
      summary: balances.flatMap(describe).join(" · "),
      ...(body.is_available === false && { plan: "Unavailable" }),
    };
  },
});
