/** For a plugin that carries a call itself, such as a telephone line, and so drives a voice provider directly. */
import type {
  RealtimeProviderConfig,
  RealtimeVoiceBridge,
  RealtimeVoiceBridgeCreateRequest,
  RealtimeVoiceProviderPlugin,
  RealtimeVoiceToolCallEvent,
} from "../../../../domain/contract/realtime.js";
import { settingsOf } from "../../../../domain/contract/realtime-settings.js";
import type { Awaitable, OpenClawConfig } from "../../../../domain/contract/values.js";
import { lowered } from "../../../../domain/data.js";
import { toStringifiedError } from "../errors/inspect.js";
import { type ProviderLookups, providerLookups } from "../providers/lookups.js";
import { resolveConfiguredCapabilityProvider } from "../providers/selection.js";

export const voiceProviders: ProviderLookups<RealtimeVoiceProviderPlugin> = providerLookups(
  "registerRealtimeVoiceProvider",
);

export interface ResolvedRealtimeVoiceProvider {
  provider: RealtimeVoiceProviderPlugin;
  providerConfig: RealtimeProviderConfig;
  capabilities: RealtimeVoiceProviderPlugin["capabilities"];
}

/** The provider that the plugin's own settings name, or else the first that is configured. It throws if there is none. */
export const resolveConfiguredRealtimeVoiceProvider = (params: {
  configuredProviderId?: string;
  providerConfigs?: Record<string, RealtimeProviderConfig | undefined>;
  providerConfigOverrides?: RealtimeProviderConfig;
  cfg?: OpenClawConfig;
  cfgForResolve?: OpenClawConfig;
  providers?: RealtimeVoiceProviderPlugin[];
  defaultModel?: string;
  useProviderDefaultModel?: boolean;
  agentId?: string;
  surface?: string;
  noRegisteredProviderMessage?: string;
}): ResolvedRealtimeVoiceProvider => {
  const { cfg, agentId, surface, providers = voiceProviders.list() } = params;
  const name = lowered(params.configuredProviderId);
  const chosen = resolveConfiguredCapabilityProvider({
    cfg,
    cfgForResolve: params.cfgForResolve ?? cfg ?? {},
    configuredProviderId: name,
    listProviders: () => providers,
    getConfiguredProvider: () => providers.find(({ id, aliases = [] }) => [id, ...aliases].map(lowered).includes(name)),
    resolveProviderConfig: ({ provider, cfg: whole }) => {
      const model = params.defaultModel ?? (params.useProviderDefaultModel ? provider.defaultModel : undefined);
      const settings = settingsOf(provider, params.providerConfigs, name);
      const rawConfig = { ...(model && { model }), ...settings, ...params.providerConfigOverrides };
      return provider.resolveConfig?.({ cfg: whole, rawConfig, agentId, surface }) ?? rawConfig;
    },
    isProviderConfigured: ({ provider, providerConfig }) => provider.isConfigured({ cfg, agentId, providerConfig }),
  });
  if (chosen.ok) {
    const { provider, providerConfig } = chosen;
    return { provider, providerConfig, capabilities: provider.capabilities };
  }
  if (chosen.provider) throw new Error(`The realtime voice provider "${chosen.provider.id}" is not configured.`);
  const none = params.noRegisteredProviderMessage ?? "No realtime voice provider is registered.";
  throw new Error(name ? `No realtime voice provider goes by "${name}".` : none);
};

type Controls = "connect" | "sendAudio" | "setMediaTimestamp" | "submitToolResult" | "acknowledgeMark" | "close";
type Extras = "sendUserMessage" | "handleBargeIn" | "triggerGreeting";

export type RealtimeVoiceBridgeSession = Required<Pick<RealtimeVoiceBridge, Controls | Extras>> & {
  bridge: RealtimeVoiceBridge;
};

export interface RealtimeVoiceAudioSink {
  isOpen?: () => boolean;
  sendAudio: RealtimeVoiceBridgeCreateRequest["onAudio"];
  clearAudio?: RealtimeVoiceBridgeCreateRequest["onClearAudio"];
  sendMark?: RealtimeVoiceBridgeCreateRequest["onMark"];
}

export interface RealtimeVoiceBridgeSessionParams
  extends Partial<Pick<RealtimeVoiceBridgeCreateRequest, "onError" | "onTranscript" | "onEvent" | "onClose">> {
  provider: RealtimeVoiceProviderPlugin;
  providerConfig: RealtimeProviderConfig;
  audioSink: RealtimeVoiceAudioSink;
  markStrategy?: "transport" | "ack-immediately" | "ignore";
  triggerGreetingOnReady?: boolean;
  initialGreetingInstructions?: string;
  onReady?: (session: RealtimeVoiceBridgeSession) => void;
  onToolCall?: (event: RealtimeVoiceToolCallEvent, session: RealtimeVoiceBridgeSession) => Awaitable<void>;
  /** The rest, such as `instructions` and `tools`, goes to the provider. */
  [forwarded: string]: unknown;
}

/** Joins a provider's bridge to a sink of audio. Once it is closed, nothing passes either way but last transcripts. */
export const createRealtimeVoiceBridgeSession = (
  params: RealtimeVoiceBridgeSessionParams,
): RealtimeVoiceBridgeSession => {
  const { provider, audioSink: sink, markStrategy = "transport", onReady, onToolCall, ...request } = params;
  let session: RealtimeVoiceBridgeSession | undefined;
  let closed: { result?: Awaitable<void> } | undefined;
  const mayPlay = (): boolean => !closed && (sink.isOpen?.() ?? true);
  const bridge = provider.createBridge({
    ...request,
    onAudio: (...given) => void (mayPlay() && sink.sendAudio(...given)),
    onClearAudio: (reason) => void (mayPlay() && sink.clearAudio?.(reason)),
    onMark: (name, acknowledge) => {
      if (!mayPlay() || markStrategy === "ignore") return;
      if (markStrategy === "transport") sink.sendMark?.(name, acknowledge);
      else if (acknowledge) acknowledge();
      else session?.acknowledgeMark(name);
    },
    onToolCall: (event) => {
      const answering = async (): Promise<void> => (session && !closed ? onToolCall?.(event, session) : undefined);
      answering().catch((thrown) => params.onError?.(toStringifiedError(thrown)));
    },
    onReady: () => {
      if (!session || closed) return;
      if (params.triggerGreetingOnReady) session.triggerGreeting(params.initialGreetingInstructions);
      onReady?.(session);
    },
  });
  const whileOpen =
    (name: Controls | Extras) =>
    (...given: unknown[]): never =>
      (closed ? undefined : (bridge[name] as ((...args: unknown[]) => unknown) | undefined)?.(...given)) as never;
  session = {
    bridge,
    connect: async () => whileOpen("connect")(),
    sendAudio: whileOpen("sendAudio"),
    setMediaTimestamp: whileOpen("setMediaTimestamp"),
    submitToolResult: whileOpen("submitToolResult"),
    acknowledgeMark: whileOpen("acknowledgeMark"),
    sendUserMessage: whileOpen("sendUserMessage"),
    handleBargeIn: whileOpen("handleBargeIn"),
    triggerGreeting: whileOpen("triggerGreeting"),
    close: (options) => {
      if (closed) return closed.result;
      closed = {};
      closed.result = bridge.close(options);
      return closed.result;
    },
  };
  return session;
};
