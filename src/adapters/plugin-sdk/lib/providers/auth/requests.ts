/** Keys for the requests that a plugin makes itself. */
import type { ModelAuthRuntime, ProviderAuth } from "../../../../../domain/contract/llm.js";
import type { Open } from "../../../../../domain/contract/values.js";
import { getIn } from "../../../../../domain/data.js";
import { normalizeUniqueStringEntries } from "../../coerce/lists.js";
import { coerceErrorMessage } from "../../errors/inspect.js";
import { requireHost } from "../../require-host.js";
import { executeProviderOperationWithRetry, type RetryConfig } from "../requests/retry.js";
import { normalizeOptionalSecretInput } from "./key-input.js";

/** OpenClaw's names for the two ways in which a key is missing. */
const KINDS: Readonly<Record<string, string>> = {
  model_key_missing: "missing-provider-auth",
  "missing-api-key": "missing-api-key",
};

export const resolveApiKeyForProvider: ModelAuthRuntime["resolveApiKeyForProvider"] = async (params) =>
  requireHost("resolveApiKeyForProvider").modelAuth.resolveApiKeyForProvider(params);

export const getRuntimeAuthForModel: ModelAuthRuntime["getRuntimeAuthForModel"] = async (params) =>
  requireHost("getRuntimeAuthForModel").modelAuth.getRuntimeAuthForModel(params);

export const requireApiKey = ({ apiKey, mode, source }: ProviderAuth, provider: string): string => {
  const key = normalizeOptionalSecretInput(apiKey);
  if (key) return key;
  const message = `"${provider}" has no API key (mode: ${mode}, source: ${source}). Run "chela models auth paste-api-key --provider ${provider}".`;
  throw Object.assign(new Error(message), { code: "missing-api-key", provider });
};

export const isProviderAuthError = (error: unknown, code?: string): boolean => {
  const kind = getIn(KINDS, [String(getIn(error, ["code"]))]);
  return kind !== undefined && (code ?? kind) === kind;
};

type Refusal = Open<{ apiKey: string; error: unknown; attempt: number; apiKeyIndex: number; message: string }>;

const isRateLimit = ({ message }: Refusal): boolean =>
  /rate[_ ]limit|\b429\b|quota[_ ]exceeded|resource[_ ]exhausted|too many requests/i.test(message);

/** Goes on to the next key when one is rate-limited. Other passing faults are retried only with `transientRetry`. */
export const executeWithApiKeyRotation = async <Result>(params: {
  provider: string;
  apiKeys: string[];
  execute(apiKey: string): Promise<Result>;
  shouldRetry?(refusal: Refusal): boolean;
  onRetry?(refusal: Refusal): void;
  transientRetry?: RetryConfig;
}): Promise<Result> => {
  const { provider, shouldRetry = isRateLimit, transientRetry: retry = false } = params;
  const keys = normalizeUniqueStringEntries(params.apiKeys);
  for (const [apiKeyIndex, apiKey] of keys.entries()) {
    let attempt = 0;
    // A reason to change keys is handed back as a value, so that it is not retried on the same one.
    const operation = async (): Promise<{ result: Result } | { refusal: Refusal }> => {
      attempt += 1;
      try {
        return { result: await params.execute(apiKey) };
      } catch (error) {
        const refusal = { apiKey, error, attempt, apiKeyIndex, message: coerceErrorMessage(error) };
        if (apiKeyIndex < keys.length - 1 && shouldRetry(refusal)) return { refusal };
        throw error;
      }
    };
    const outcome = await executeProviderOperationWithRetry({ provider, stage: "read", retry, operation });
    if ("result" in outcome) return outcome.result;
    params.onRetry?.(outcome.refusal);
  }
  throw new Error(`"${provider}" has no API key.`);
};
