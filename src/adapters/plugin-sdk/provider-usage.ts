export { fetchDeepSeekUsage } from "./lib/providers/usage/deepseek.js";
export {
  buildUsageErrorSnapshot,
  buildUsageHttpErrorSnapshot,
  clampPercent,
  PROVIDER_LABELS,
} from "./lib/providers/usage/snapshot.js";
