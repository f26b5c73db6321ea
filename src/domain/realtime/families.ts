import type { Family, Wish } from "../capabilities/family.js";
import { keyHint } from "../capabilities/hints.js";
import type {
  RealtimeProvider,
  RealtimeProviderConfig,
  RealtimeTranscriptionProviderPlugin,
  RealtimeVoiceProviderPlugin,
  TranscriptSourceProvider,
} from "../contract/realtime.js";
import { settingsOf } from "../contract/realtime-settings.js";
import type { Open, OpenClawConfig } from "../contract/values.js";
import { definedFields, isRecord, isText, lowered } from "../data.js";
import { PROVIDER_TIMEOUT_MS } from "./limits.js";
import type { TranscriptionOptions, VoiceOptions } from "./requests.js";

export interface Setup {
  readonly providerConfig: RealtimeProviderConfig;
}

interface Traits {
  readonly method: Family<RealtimeProvider, Setup>["method"];
  readonly noun: string;
  /** The key of the config's section, which has `provider` and `providers`. */
  readonly key: string;
  readonly sectionOf: (config: OpenClawConfig) => Open | undefined;
  /** What the session asks for. It counts before the provider's settings, whatever `resolveConfig` makes of those. */
  readonly asked: (section: Open | undefined) => RealtimeProviderConfig;
  /** For `resolveConfig` and `isConfigured`. */
  readonly context?: Open;
}

const timeoutMs = (): number => PROVIDER_TIMEOUT_MS;

const liveFamily = <P extends RealtimeProvider>(
  { method, noun, key, sectionOf, asked, context }: Traits,
  options: TranscriptionOptions,
): Family<P, Setup> => ({
  method,
  noun,
  setting: `${key}.provider`,
  pinned: (config): ReadonlyArray<Wish> =>
    [sectionOf(config)?.provider].filter(isText).map((provider) => ({ provider })),
  rank: (provider) => provider.autoSelectOrder,
  timeoutMs,
  prepare: async (provider, { config: cfg, wish, unlock, owner }) => {
    const section = sectionOf(cfg);
    const names = [provider.id, ...(Array.isArray(provider.aliases) ? provider.aliases : [])].map(lowered);
    // The section's model and voice are meant for the provider that it pins.
    const isMeant = !isText(section?.provider) || names.includes(lowered(section.provider));
    const wanted = definedFields(asked(isMeant ? section : undefined));
    // Only the config may point at a secret.
    const settings = await unlock(settingsOf(provider, section?.providers, wish?.provider));
    const rawConfig = { ...settings, ...definedFields(options.providerConfig ?? {}), ...wanted };
    const resolved: unknown = provider.resolveConfig?.({ cfg, rawConfig, ...context }) ?? rawConfig;
    if (!isRecord(resolved)) throw new Error("resolveConfig must give an object.");
    const providerConfig = { ...resolved, ...wanted };
    return provider.isConfigured({ cfg, providerConfig, ...context }) === true
      ? { setup: { providerConfig } }
      : { lacks: keyHint(owner, provider.id, `${key}.providers.${provider.id}.apiKey`) };
  },
});

export const transcriptionFamily = (
  options: TranscriptionOptions,
): Family<RealtimeTranscriptionProviderPlugin, Setup> =>
  liveFamily(
    {
      method: "registerRealtimeTranscriptionProvider",
      noun: "realtime transcription",
      key: "talk.transcription",
      // OpenClaw has no key of its own for this, and borrows the second.
      sectionOf: ({ talk, plugins }) => talk?.transcription ?? plugins?.entries?.["voice-call"]?.config?.streaming,
      asked: () => ({ model: options.model, language: options.language }),
    },
    options,
  );

export const voiceFamily = (
  options: VoiceOptions & { readonly agentId: string },
): Family<RealtimeVoiceProviderPlugin, Setup> =>
  liveFamily(
    {
      method: "registerRealtimeVoiceProvider",
      noun: "realtime voice",
      key: "talk.realtime",
      sectionOf: ({ talk }) => talk?.realtime,
      asked: (section) => ({
        model: options.model ?? section?.model,
        voice: options.voice ?? section?.speakerVoice ?? section?.voice,
      }),
      context: { agentId: options.agentId, surface: "gateway-relay", autoRespondToAudio: true },
    },
    options,
  );

/** A source is always named by the caller, and has no settings of the host's. */
export const sourceFamily: Family<TranscriptSourceProvider, undefined> = {
  method: "registerTranscriptSourceProvider",
  noun: "transcript source",
  setting: "source.providerId",
  switchedOff: ({ transcripts }) => (transcripts?.enabled === false ? "transcripts.enabled" : undefined),
  pinned: () => [],
  prepare: () => ({ setup: undefined }),
  timeoutMs,
};
