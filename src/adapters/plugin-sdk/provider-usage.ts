export { fetchDeepSeekUsage } from "./lib/providers/usage/deepseek.js";
export { fetchJson } from "./lib/providers/usage/fetch.js";
export * from "./lib/providers/usage/quotas.js";
export {
  buildUsageErrorSnapshot,
  buildUsageHttpErrorSnapshot,
  clampPercent,
  PROVIDER_LABELS,
} from "./lib/providers/usage/snapshot.js";
