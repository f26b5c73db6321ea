/** Vendors' price lists, as costs for a million tokens. */
import type { TokenCounts } from "../../../../../domain/contract/messages.js";
import { isRecord } from "../../../../../domain/data.js";
import { uniqueValues } from "../../coerce/lists.js";
import { asNonNegativeFiniteNumber, parseStrictFiniteNumber } from "../../coerce/numbers.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { mapFields } from "../fields.js";

type Row = Record<string, unknown>;

/** A tier's `range` is of prompt tokens: from the first number, up to but not including the second. */
export type ModelCost = TokenCounts & { tieredPricing?: (TokenCounts & { range: number[] })[] };

export const FREE: Readonly<TokenCounts> = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export const RATES = Object.keys(FREE) as (keyof TokenCounts)[];

export const modelCostsEqual = (left: TokenCounts | undefined, right: TokenCounts): boolean =>
  RATES.every((rate) => left?.[rate] === right[rate]);

/** Costs by model id. A list with any bad id or price is not trusted at all, nor is one with no price. */
export const normalizeModelPricingCatalog = (
  rows: unknown,
  normalizePricing: (pricing: unknown) => ModelCost | undefined,
  options: {
    readModelId?(model: Row): unknown;
    readPricing?(model: Row): unknown;
    isSupportedPricing?(pricing: unknown): boolean;
  } = {},
): Map<string, ModelCost> | undefined => {
  const { readModelId = (row: Row) => row.id, readPricing = (row: Row) => row.pricing } = options;
  if (!Array.isArray(rows) || !rows.every(isRecord)) return undefined;
  const [costs, seen] = [new Map<string, ModelCost>(), new Set<string>()];
  for (const row of rows) {
    const id = normalizeOptionalString(readModelId(row));
    if (!id || seen.has(id)) return undefined;
    seen.add(id);
    const pricing = readPricing(row);
    if (pricing === undefined) continue;
    const cost = normalizePricing(pricing);
    if (!cost) return undefined;
    if (options.isSupportedPricing?.(pricing) ?? true) costs.set(id, cost);
  }
  return costs.size > 0 ? costs : undefined;
};

const OPENROUTER_RATES = {
  input: "prompt",
  output: "completion",
  cacheRead: "input_cache_read",
  cacheWrite: "input_cache_write",
};

/** An override with any other key has a condition that cannot be told from the prompt's length. */
const PLAIN_KEY =
  /^(?:min_prompt_tokens|prompt|completion|input_cache_\w+|(?:input_)?audio\w*|image\w*|request|web_search|internal_reasoning|discount)$/;

const perMillion = (pricing: Row): TokenCounts | undefined => {
  const rates = mapFields(OPENROUTER_RATES, (key, rate) => {
    const price = pricing[key] === undefined && rate.startsWith("cache") ? 0 : parseStrictFiniteNumber(pricing[key]);
    return asNonNegativeFiniteNumber((price ?? -1) * 1_000_000);
  });
  return Object.values(rates).includes(undefined) ? undefined : (rates as TokenCounts);
};

/** An override applies above its `min_prompt_tokens`, and a later one wins over an earlier. */
export const normalizeOpenRouterModelPricing = (pricing: unknown): ModelCost | undefined => {
  if (!isRecord(pricing)) return undefined;
  const overrides = (Array.isArray(pricing.overrides) ? pricing.overrides : []).filter(isRecord).flatMap((rates) => {
    const above = asNonNegativeFiniteNumber(rates.min_prompt_tokens);
    const isPlain = Object.keys(rates).every((key) => PLAIN_KEY.test(key));
    return above !== undefined && isPlain ? { from: Math.floor(above) + 1, rates } : [];
  });
  const starts = uniqueValues([0, ...overrides.map(({ from }) => from)]).sort((left, right) => left - right);
  const tiers = starts.flatMap((start, index) => {
    const inForce = overrides.filter(({ from }) => from <= start).map(({ rates }) => rates);
    const rates = perMillion(Object.assign({}, pricing, ...inForce));
    return rates ? { ...rates, range: starts.slice(index, index + 2) } : [];
  });
  const base = perMillion(pricing);
  if (!base || tiers.length < starts.length) return undefined;
  return tiers.length > 1 ? { ...base, tieredPricing: tiers } : base;
};
