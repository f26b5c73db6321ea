export {
  CHANNEL_API_RETRY_DEFAULTS as TELEGRAM_RETRY_DEFAULTS,
  createChannelApiRetryRunner,
  createChannelApiRetryRunner as createTelegramRetryRunner,
  createRateLimitRetryRunner,
  parseRetryAfterHeaderSeconds,
  type RetryRunner,
} from "./lib/http/retry-runners.js";
export * from "./lib/network/transient-errors.js";
export * from "./lib/timing/retry.js";
