export { parseStrictFiniteNumber as parseProviderUsageNumber } from "./lib/coerce/numbers.js";
export { asOptionalRecord as asProviderUsageObject } from "./lib/coerce/records.js";
export { fetchDeepSeekUsage } from "./lib/providers/usage/deepseek.js";
export { fetchJson } from "./lib/providers/usage/fetch.js";
export * from "./lib/providers/usage/quotas.js";
export {
  buildUsageErrorSnapshot,
  buildUsageHttpErrorSnapshot,
  clampPercent,
  PROVIDER_LABELS,
  parseProviderUsageNonNegativeInteger,
  parseProviderUsageNonNegativeNumber,
} from "./lib/providers/usage/snapshot.js";
