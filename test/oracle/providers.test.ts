import * as fc from "effect/FastCheck";
import { compare } from "./compare.js";
import { all, one, some } from "./records.js";

const few = (item, maxLength = 3) => fc.array(item, { maxLength });
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""));

/** For a helper that changes its argument in place. */
const changed = (exported, ...given) => [exported(...given), given[0]];

const baseUrl = one(
  undefined,
  "api.openai.com/v1",
  "https://api.openai.com/v1",
  "https://chatgpt.com/backend-api",
  "https://a.openai.azure.com",
  "https://api.anthropic.com/v1/",
  "https://api.moonshot.ai/v1",
  "https://api.moonshot.ai/anthropic",
  "https://dashscope.aliyuncs.com/compatible-mode/v1",
  "https://openrouter.ai/api/v1",
  "https://us-east5-aiplatform.googleapis.com",
  "https://api.z.ai/api/paas/v4",
  "http://localhost:8000/v1",
  "https://acme.test/v1",
);
const api = one("openai-completions", "openai-responses", "openai-chatgpt-responses", "anthropic-messages");
const route = all({ api, baseUrl, id: one("m"), provider: one("openai", "anthropic", "vllm", "acme") });

compare("provider-http", "resolveProviderEndpoint", fc.tuple(baseUrl));
compare("provider-http", "resolveProviderRequestCapabilities", fc.tuple(route), (resolve, given) => {
  const { policy, attributionHeaders, attributionProvider, allowsHiddenAttribution, ...rest } = resolve(given);
  return rest;
});
compare("provider-model-shared", "normalizeModelCompat", fc.tuple(route));
compare("provider-model-metadata", "supportsOpenAIResponsesFastMode", fc.tuple(route));

const headers = some({ a: one("1", "2"), B: one("3"), Authorization: one("Bearer d") });
const tls = some({ ca: one("c", " "), serverName: one("s"), insecureSkipVerify: fc.boolean() });
const request = some({
  headers,
  tls,
  allowPrivateNetwork: fc.boolean(),
  auth: one({ mode: "authorization-bearer", token: "t" }, { mode: "header", headerName: "k", value: "v", prefix: "p" }),
  proxy: all({ mode: one("env-proxy", "explicit-proxy"), url: one("http://proxy.test") }, { tls }),
});
compare("provider-http", "sanitizeConfiguredModelProviderRequest", fc.tuple(request));
compare(
  "provider-http",
  "resolveProviderHttpRequestConfigWithOriginTrust",
  fc.tuple(
    all(
      { defaultBaseUrl: one("https://acme.test/"), baseUrl },
      {
        headers,
        defaultHeaders: headers,
        allowPrivateNetwork: fc.boolean(),
        request: request.filter((r) => !/" "/.test(JSON.stringify(r))),
      },
    ),
  ),
  (resolve, given) => {
    const config = resolve(given);
    return { ...config, headers: [...config.headers] };
  },
);
compare(
  "provider-http",
  "resolveAudioTranscriptionUploadFileName",
  fc.tuple(one(undefined, " ", "a/b.AAC", "b", ".aac", "b.mp3"), one(undefined, "audio/aac", "audio/ogg")),
);

const claude = joined(
  one("claude-", "anthropic/Claude_", "us.anthropic.claude-"),
  one("opus-", "sonnet-", "fable-", "mythos-", "haiku-"),
  one("4-5", "4.6", "4-7", "4-8", "5", "5-1", "5-5", "50", "preview"),
  one("", "-v1:0", "@2026"),
);
for (const name of [
  "bindsClaudeThinkingPrefix",
  "requiresClaudeDefaultSampling",
  "requiresClaudeMandatoryAdaptiveThinking",
  "resolveClaudeFable5ModelIdentity",
  "resolveClaudeModelIdentity",
  "resolveClaudeNativeThinkingLevelMap",
  "resolveClaudeOpus5ModelIdentity",
  "supportsClaude1MContext",
  "supportsClaudeAdaptiveThinking",
  "supportsClaudeFastMode",
  "supportsClaudeNativeXhighEffort",
]) {
  compare("provider-model-shared", name, fc.tuple(all({ id: claude })));
}
compare(
  "provider-model-shared",
  "resolveClaudeThinkingProfile",
  fc.tuple(claude, one(undefined), some({ includeNativeMax: fc.boolean() })),
);
compare("provider-model-shared", "buildAnthropicReplayPolicyForModel", fc.tuple(claude));

const level = one(undefined, "off", "minimal", "low", "medium", "adaptive", "high", "xhigh", "max");
const efforts = few(one("none", "off", "low", "medium", "high", "max", "other"));
compare(
  "provider-stream-shared",
  "resolveAnthropicThinkingEffort",
  fc.tuple(all({ id: claude, reasoning: one(true) }), level),
);
compare("provider-thinking-runtime", "resolveEffortThinkingProfile", fc.tuple(efforts));
compare(
  "provider-catalog-shared",
  "normalizeOpenRouterModelReasoning",
  fc.tuple(some({ mandatory: fc.boolean(), supported_efforts: fc.option(efforts) })),
);
compare(
  "provider-model-shared",
  "selectPreferredLocalModelId",
  fc.tuple(
    few(one("gemma4", "qwen3:8b", "qwen3.5", "qwen3-coder", "qwen3-vl", "llama3.3", "nomic-embed", "phi4", "other")),
  ),
);

const price = one("0", "0.000001", "0.0000025", 0.000003, "-1", "x");
const rates = { prompt: price, completion: price, input_cache_read: price };
const override = some({ ...rates, min_prompt_tokens: one(0, 100, 200), utc_start: one(1), image: one("1") });
compare(
  "model-catalog-pricing",
  "normalizeOpenRouterModelPricing",
  fc.tuple(some({ ...rates, overrides: few(override) })),
);

const modelId = one(
  "gemini-3-pro",
  "gemini-3-flash",
  "gemini-3.7-flash",
  "gemini-2.5-pro",
  "gemini-2.5-flash",
  "gemma-4-31b",
);
const thinkingConfig = some({
  thinkingBudget: one(-1, 0, 100, 4000, 9000),
  thinkingLevel: one("LOW", "HIGH"),
  includeThoughts: one(true),
});
compare(
  "provider-stream-shared",
  "sanitizeGoogleThinkingPayload",
  fc.tuple(all({ modelId, thinkingLevel: level, payload: all({ config: all({ thinkingConfig }) }) })),
  changed,
);

const message = all(
  {
    role: one("system", "user", "assistant", "tool"),
    content: one("a", [{ type: "text", text: "a" }], [{ type: "tool_use" }]),
  },
  { tool_calls: one([{ id: "1" }]), reasoning_content: one("r", null) },
);
const payload = all(
  { messages: few(message) },
  {
    temperature: one(1),
    reasoning_effort: one("high"),
    reasoning: one({}, { effort: "none" }, { max_tokens: 1 }),
    thinking: one({ type: "enabled", keep: "all" }, { type: "disabled" }),
    tool_choice: one("auto", "required", { type: "function" }),
  },
);
compare("provider-stream-shared", "normalizeOpenAICompatibleReasoningPayload", fc.tuple(payload, level), changed);
compare("provider-stream-shared", "stripTrailingAnthropicAssistantPrefillWhenThinking", fc.tuple(payload), changed);
compare("provider-stream-shared", "applyAnthropicEphemeralCacheControlMarkers", fc.tuple(payload), changed);
compare("provider-stream-shared", "applyCompletionsAnthropicCacheControl", fc.tuple(payload), changed);
compare(
  "provider-stream-shared",
  "normalizeOpenAICompatibleReasoningReplay",
  fc.tuple(
    payload,
    all(
      { thinkingEnabled: fc.boolean() },
      { stripAssistantMessagesOnly: one(true), replaceNullReasoningContent: one(true) },
    ),
  ),
  changed,
);

const model = all({
  api,
  id: one("kimi-k2.6", "kimi-k2.7-code", "kimi-k3", "MiniMax-M2.7", "x-ai/grok", "auto"),
  provider: one("moonshot", "minimax", "acme"),
});
compare(
  "provider-stream",
  "buildProviderStreamFamilyHooks",
  fc.tuple(
    one("moonshot-thinking", "kilocode-thinking", "openrouter-thinking", "minimax-fast-mode", "tool-stream-default-on"),
    model,
    level,
    some({
      thinking: one("on", false, { type: "enabled", keep: "all" }),
      fastMode: fc.boolean(),
      tool_stream: fc.boolean(),
    }),
    payload,
  ),
  async (build, family, model, thinkingLevel, extraParams, body) => {
    body.model = model.id;
    const streamFn = async ({ id }, _, options) => [
      id,
      options.reasoning,
      (await options.onPayload?.(body, model)) ?? body,
    ];
    return build(family).wrapStreamFn({ streamFn, modelId: model.id, thinkingLevel, extraParams })(model, {}, {});
  },
);

const blocks = few(
  one(
    { type: "text", text: "a" },
    { type: "text", text: "" },
    { type: "image", data: "AA" },
    { type: "image" },
    { type: "audio", data: "AA" },
    { type: "json", v: 1 },
  ),
);
compare(
  "provider-transport-runtime",
  "extractToolResultText",
  fc.tuple(blocks, some({ includeStructured: fc.boolean() })),
);
compare("provider-transport-runtime", "describeToolResultMediaPlaceholder", fc.tuple(blocks));
compare(
  "provider-transport-runtime",
  "formatToolResultText",
  fc.tuple(
    all(
      { text: one("", " ", "a"), isError: fc.boolean() },
      { mediaPlaceholder: one("m"), omittedMediaPlaceholder: one("o") },
    ),
  ),
);
compare(
  "provider-transport-runtime",
  "parseTerminalToolCallArguments",
  fc.tuple(
    one("", "{}", "[]", '{"a":"x\ny"}', '{"a":"\\q"}', { a: 1 }),
    one(undefined),
    some({ repairStringLiterals: fc.boolean() }),
  ),
);

compare(
  "provider-selection-runtime",
  "resolveConfiguredCapabilityProvider",
  fc.tuple(
    fc.uniqueArray(
      all({ id: one("a", "b", "c"), isReady: fc.boolean(), isThere: fc.boolean() }, { autoSelectOrder: one(1, 2) }),
      {
        selector: ({ id }: any) => id,
      },
    ),
    one(undefined, "a", " b "),
  ),
  (resolve, providers, configuredProviderId) =>
    resolve({
      configuredProviderId,
      providerConfigs: { a: { x: 1 } },
      getConfiguredProvider: (id) => providers.find((provider) => provider.id === id),
      listProviders: () => providers,
      resolveProviderConfig: ({ rawConfig }) => rawConfig,
      isProviderAvailable: ({ provider }) => provider.isThere,
      isProviderConfigured: ({ provider }) => provider.isReady,
    }),
);
