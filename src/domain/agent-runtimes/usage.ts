import type { Usage } from "../contract/messages.js";
import { getIn } from "../data.js";
import { NO_USAGE } from "../turns/messages.js";

/** Token counts under any of the names that programs use. Nothing if there are none. Nobody knows their prices. */
export const usageIn = (given: unknown): Usage | undefined => {
  const count = (...keys: ReadonlyArray<string>): number | undefined =>
    keys.map((key) => getIn(given, [key])).find((n): n is number => Number.isSafeInteger(n) && Number(n) >= 0);
  // Under these two names, the cached tokens are among the input's.
  const cachedInput = count("cached_input_tokens", "cached") ?? 0;
  const input = count("input") ?? Math.max(0, (count("input_tokens", "inputTokens") ?? 0) - cachedInput);
  const output = count("output", "output_tokens", "outputTokens") ?? 0;
  const cacheRead = count("cacheRead", "cache_read_input_tokens") ?? cachedInput;
  const cacheWrite = count("cacheWrite", "cache_creation_input_tokens", "cache_write_input_tokens") ?? 0;
  const totalTokens = count("total", "total_tokens", "totalTokens") ?? input + output + cacheRead + cacheWrite;
  return totalTokens > 0 ? { ...NO_USAGE, input, output, cacheRead, cacheWrite, totalTokens } : undefined;
};
