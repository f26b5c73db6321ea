import { once } from "node:events";
import { expect, it, vi } from "vitest";
import {
  buildUsageHttpErrorSnapshot,
  clampPercent,
  fetchDeepSeekUsage,
} from "../../../src/adapters/plugin-sdk/provider-usage.js";

const base = { provider: "deepseek", displayName: "DeepSeek", windows: [] };

it("reports each of an account's balances", async () => {
  const fetchFn = vi.fn(async () =>
    Response.json({
      is_available: false,
      balance_infos: [
        { currency: "usd", total_balance: "3.5", granted_balance: "1", topped_up_balance: "2.5" },
        { currency: "EUR", total_balance: -1 },
        { total_balance: "unknown" },
      ],
    }),
  );
  expect(await fetchDeepSeekUsage("sk-1", 5000, fetchFn)).toEqual({
    ...base,
    billing: [{ type: "balance", amount: 3.5, unit: "USD" }],
    summary: "Balance $3.50 · Granted $1.00 · Topped up $2.50 · Balance -1.00 EUR",
    plan: "Unavailable",
  });
  expect(fetchFn.mock.calls).toMatchObject([
    ["https://api.deepseek.com/user/balance", { headers: { Authorization: "Bearer sk-1" } }],
  ]);
});

it.each([
  ["bad key sk-1", 401, "HTTP 401"],
  ["<html>", 200, "Malformed usage response"],
  ['{"balance_infos":[null]}', 200, "No balance data"],
])("reports the answer %j (%i) as %s", async (body, status, error) => {
  expect(await fetchDeepSeekUsage("sk-1", 5000, async () => new Response(body, { status }))).toEqual({
    ...base,
    error,
  });
});

it("gives up on a request that is not answered", async () => {
  const silent = (_, { signal }: any) => once(signal, "abort").then(() => Promise.reject(signal.reason));
  await expect(fetchDeepSeekUsage("sk-1", 1, silent)).rejects.toMatchObject({ name: "TimeoutError" });
});

it("has helpers for other providers' snapshots", () => {
  const snapshot = (status) =>
    buildUsageHttpErrorSnapshot({ provider: "acme", status, message: "no", tokenExpiredStatuses: [401] });
  expect(snapshot(401)).toEqual({ provider: "acme", displayName: "acme", windows: [], error: "Token expired" });
  expect(snapshot(500).error).toBe("HTTP 500: no");
  expect([-1, 50, 101, Number.NaN].map(clampPercent)).toEqual([0, 50, 100, 0]);
});
