/** Whose API an address belongs to, and what a request to it may therefore use. */
import { getIn, lowered } from "../../../../../domain/data.js";

export interface ProviderEndpointResolution {
  /** A vendor's class, or `default` (no address), `local`, `custom` or `invalid`. */
  endpointClass: string;
  hostname?: string;
  googleVertexRegion?: string;
}

/** Each pattern is tried on the host name and the path, such as `api.moonshot.ai/v1/`. */
const ENDPOINTS: Readonly<Record<string, RegExp>> = {
  "anthropic-public": /^api\.anthropic\.com\//,
  "azure-openai": /^[^/]+\.openai\.azure\.com\//,
  "cerebras-native": /^api\.cerebras\.ai\//,
  "chutes-native": /^llm\.chutes\.ai\//,
  "deepseek-native": /^api\.deepseek\.com\//,
  "github-copilot-native": /^[^/]+\.githubcopilot\.com\//,
  "google-generative-ai": /^generativelanguage\.googleapis\.com\//,
  "google-vertex": /^(?:(?:([^/]+)-)?aiplatform|aiplatform\.(eu|us)\.rep)\.googleapis\.com\//,
  "groq-native": /^api\.groq\.com\//,
  "meta-native": /^api\.meta\.ai\//,
  "minimax-native": /^api\.(?:minimax\.io|minimaxi\.com)\//,
  "mistral-public": /^api\.mistral\.ai\//,
  "modelstudio-native":
    /^(?:coding(?:-intl)?\.dashscope\.aliyuncs\.com|(?:dashscope(?:-intl)?|token-plan\.[\w-]+\.maas)\.aliyuncs\.com\/compatible-mode)\/v1\/$/,
  "moonshot-native": /^api\.moonshot\.(?:ai|cn)\/v1\/$/,
  "nvidia-native": /^integrate\.api\.nvidia\.com\//,
  openai: /^chatgpt\.com\//,
  "openai-public": /^(?:[^/]+\.)?api\.openai\.com\//,
  "opencode-go-native": /^opencode\.ai\/zen\/go(?:\/v1)?\/$/,
  "opencode-native": /^opencode\.ai\/zen(?:\/v1)?\/$/,
  openrouter: /^(?:[^/]+\.)?openrouter\.ai\//,
  "xai-native": /^api\.x\.ai\//,
  "xiaomi-native": /^(?:api|token-plan-\w+)\.xiaomimimo\.com\//,
  "zai-native": /^(?:api\.z\.ai|open\.bigmodel\.cn)\//,
  local: /^(?:127\.0\.0\.1|\[::1\]|localhost|[^/]+\.(?:localhost|local|internal))\//,
};

/** The scheme may be left out. */
export const resolveProviderEndpoint = (baseUrl: string | null | undefined): ProviderEndpointResolution => {
  const text = lowered(baseUrl);
  if (!text) return { endpointClass: "default" };
  const whole = text.includes("://") ? text : `https://${text}`;
  if (!URL.canParse(whole)) return { endpointClass: "invalid" };
  const { hostname, pathname } = new URL(whole);
  const address = `${hostname}${pathname.replace(/(?<!\/)\/+$/, "")}/`;
  const [endpointClass = "custom", pattern] = Object.entries(ENDPOINTS).find(([, one]) => one.test(address)) ?? [];
  if (endpointClass !== "google-vertex") return { endpointClass, hostname };
  const [, region, multiRegion] = pattern?.exec(address) ?? [];
  return { endpointClass, hostname, googleVertexRegion: region ?? multiRegion ?? "global" };
};

export interface ProviderRoute {
  provider?: string | null;
  api?: string | null;
  baseUrl?: string | null;
  compat?: unknown;
}

export interface ProviderRequestPolicy {
  provider?: string;
  endpointClass: string;
  usesConfiguredBaseUrl: boolean;
  knownProviderFamily: string;
  allowsHiddenAttribution: boolean;
  usesKnownNativeOpenAIEndpoint: boolean;
  usesKnownNativeOpenAIRoute: boolean;
  usesVerifiedOpenAIAttributionHost: boolean;
  usesExplicitProxyLikeEndpoint: boolean;
}

const OPENAI_HOSTS = ["openai", "openai-public"];
const OPENAI_PROVIDERS = ["openai", "azure-openai", "azure-openai-responses"];
export const RESPONSES_APIS: readonly unknown[] = [
  "openai-responses",
  "openai-chatgpt-responses",
  "azure-openai-responses",
];

/** It names no attribution headers: Chela does not tell vendors that it is OpenClaw. */
export const resolveProviderRequestPolicy = (route: ProviderRoute): ProviderRequestPolicy => {
  const provider = lowered(route.provider) || undefined;
  const { endpointClass } = resolveProviderEndpoint(route.baseUrl);
  const isDefault = endpointClass === "default";
  const isOpenAI = [...OPENAI_HOSTS, "azure-openai"].includes(endpointClass);
  return {
    provider,
    endpointClass,
    usesConfiguredBaseUrl: !isDefault,
    knownProviderFamily: OPENAI_PROVIDERS.includes(provider ?? "") ? "openai-family" : (provider ?? "unknown"),
    allowsHiddenAttribution: false,
    usesKnownNativeOpenAIEndpoint: isOpenAI,
    usesKnownNativeOpenAIRoute: isDefault ? provider === "openai" : isOpenAI,
    usesVerifiedOpenAIAttributionHost: OPENAI_HOSTS.includes(endpointClass),
    usesExplicitProxyLikeEndpoint: !isDefault && !isOpenAI,
  };
};

type Capability =
  | "isKnownNativeEndpoint"
  | "allowsOpenAIServiceTier"
  | "supportsOpenAIReasoningCompatPayload"
  | "allowsAnthropicServiceTier"
  | "supportsResponsesStoreField"
  | "allowsResponsesStore"
  | "shouldStripResponsesPromptCache"
  | "supportsNativeStreamingUsageCompat"
  | "supportsOpenAICompletionsStreamingUsageCompat";

export const resolveProviderRequestCapabilities = (
  route: ProviderRoute,
): ProviderRequestPolicy & Record<Capability, boolean> => {
  const policy = resolveProviderRequestPolicy(route);
  const { provider, endpointClass, usesExplicitProxyLikeEndpoint: isProxy } = policy;
  const api = lowered(route.api);
  const isResponses = RESPONSES_APIS.includes(api);
  const isOpenAI = policy.knownProviderFamily === "openai-family";
  const hasStore = isResponses && getIn(route.compat, ["supportsStore"]) !== false;
  const hasCacheKey = getIn(route.compat, ["supportsPromptCacheKey"]) ?? !isProxy;
  return {
    ...policy,
    isKnownNativeEndpoint: !["default", "local", "custom", "invalid"].includes(endpointClass),
    allowsOpenAIServiceTier:
      provider === "openai" &&
      (api === "openai-responses"
        ? OPENAI_HOSTS.includes(endpointClass)
        : api === "openai-chatgpt-responses" && endpointClass === "openai"),
    supportsOpenAIReasoningCompatPayload: isOpenAI && !isProxy && (isResponses || api === "openai-completions"),
    allowsAnthropicServiceTier:
      provider === "anthropic" &&
      api === "anthropic-messages" &&
      ["default", "anthropic-public"].includes(endpointClass),
    supportsResponsesStoreField: hasStore,
    allowsResponsesStore: hasStore && isOpenAI && policy.usesKnownNativeOpenAIEndpoint,
    shouldStripResponsesPromptCache: isResponses && !hasCacheKey,
    supportsNativeStreamingUsageCompat: ["moonshot-native", "modelstudio-native"].includes(endpointClass),
    supportsOpenAICompletionsStreamingUsageCompat: ["vllm", "sglang", "lmstudio", "ollama"].includes(provider ?? ""),
  };
};
