import type {
  PreparedTtsRequest,
  SpeechParams,
  SpeechProviderPlugin,
  TtsProviderAttempt,
  TtsResult,
} from "../../contract/capabilities.js";
import type { Open, OpenClawConfig } from "../../contract/values.js";
import { getIn, isRecord, isText, lowered } from "../../data.js";
import { layered, ttsSettingsFor } from "../../messaging/tts-settings.js";
import type { Attempt } from "../attempts.js";
import { wishesFor } from "../choice.js";
import type { Family } from "../family.js";
import { keyHint } from "../hints.js";

const DEFAULT_TIMEOUT_MS = 30_000;
export const DEFAULT_MAX_TEXT_LENGTH = 4_096;

/** `apiKey` is the caller's own, in place of the configured one. */
type Speaker = Partial<
  Pick<SpeechParams, "agentId" | "channel" | "accountId" | "overrides" | "disableFallback"> & { apiKey: string }
>;

export const speechSettings = (config: OpenClawConfig, { agentId, channel, accountId }: Speaker): Open =>
  ttsSettingsFor(config, { agentId, channelId: channel, accountId });

/** Providers read the older names of these two. */
const withVoiceNames = (block: Open): Open => ({
  ...block,
  ...(block.speakerVoice && { voice: block.speakerVoice, voiceName: block.speakerVoice }),
  ...(block.speakerVoiceId && { voiceId: block.speakerVoiceId }),
});

const personaIn = ({ persona, personas }: Open): Open | undefined => {
  const [id, found] = Object.entries(personas ?? {}).find(([name]) => lowered(name) === lowered(persona)) ?? [];
  return isRecord(found) ? { ...found, id: lowered(id) } : undefined;
};

interface SpeechSetup {
  readonly providerConfig: Open;
  readonly persona: Open | undefined;
  readonly personaProviderConfig: Open | undefined;
}

type SpeechFamily = Family<SpeechProviderPlugin, SpeechSetup>;

/** As on OpenClaw, the named provider is only the first: the others that are configured follow it. */
export const speech = (speaker: Speaker = {}, member = "synthesize"): SpeechFamily => {
  const timeoutMs: SpeechFamily["timeoutMs"] = (provider, config) =>
    speechSettings(config, speaker).timeoutMs ?? provider.defaultTimeoutMs ?? DEFAULT_TIMEOUT_MS;
  return {
    method: "registerSpeechProvider",
    noun: "speech",
    setting: "tts.provider",
    pinned: (config) => {
      const settings = speechSettings(config, speaker);
      return wishesFor(speaker.overrides?.provider ?? personaIn(settings)?.provider ?? settings.provider);
    },
    fallsBack: !speaker.disableFallback,
    rank: ({ autoSelectOrder }) => autoSelectOrder,
    timeoutMs,
    prepare: async (provider, { config: cfg, owner, wish, unlock }) => {
      const { id } = provider;
      if (typeof provider[member] !== "function") return { lacks: `It has no ${member}.` };
      const settings = speechSettings(cfg, speaker);
      const persona = personaIn(settings);
      const binding = await unlock(getIn(persona, ["providers", id]));
      if (!binding && persona?.fallbackPolicy === "fail") {
        return { lacks: `Set tts.personas.${persona.id}.providers.${id}, which that persona insists on.` };
      }
      const names = [id, ...(provider.aliases ?? [])];
      const written = [...names.map((name) => getIn(settings, ["providers", name])), getIn(settings, [id])];
      const { apiKey } = speaker;
      const own = withVoiceNames(await unlock({ ...written.find(isRecord), ...(apiKey && { apiKey }) }));
      const rawConfig = { ...settings, providers: { ...settings.providers, [id]: own }, [id]: own };
      const context = { cfg, timeoutMs: timeoutMs(provider, cfg, wish) };
      const personaProviderConfig = isRecord(binding) ? withVoiceNames(binding) : undefined;
      const providerConfig = {
        ...(provider.resolveConfig?.({ ...context, rawConfig }) ?? own),
        ...personaProviderConfig,
      };
      if (!provider.isConfigured({ ...context, providerConfig })) {
        return { lacks: keyHint(owner, id, `tts.providers.${id}.apiKey`) };
      }
      const isNeutral = !binding && persona?.fallbackPolicy === "provider-defaults";
      return { setup: { providerConfig, persona: isNeutral ? undefined : persona, personaProviderConfig } };
    },
  };
};

const OUTCOMES: Record<Attempt["reason"], Pick<TtsProviderAttempt, "outcome" | "reasonCode">> = {
  unknown: { outcome: "skipped", reasonCode: "no_provider_registered" },
  unconfigured: { outcome: "skipped", reasonCode: "not_configured" },
  failed: { outcome: "failed", reasonCode: "provider_error" },
  timeout: { outcome: "failed", reasonCode: "timeout" },
};

/** The attempts as OpenClaw tells them, with that of the provider that served, if one did. */
export const speechAttempts = (passed: ReadonlyArray<Attempt>, served?: string): Omit<TtsResult, "success"> => {
  const attempts = passed.map(
    ({ provider, reason, error }): TtsProviderAttempt => ({ provider, ...OUTCOMES[reason], error }),
  );
  if (served) attempts.push({ provider: served, outcome: "success", reasonCode: "success" });
  return {
    attempts,
    attemptedProviders: attempts.map(({ provider }) => provider),
    ...(served && passed[0] && { fallbackFrom: passed[0].provider }),
  };
};

const SPOKEN_PART = /\[\[tts:text\]\](.*?)\[\[\/tts:text\]\]/is;
const DIRECTIVE = /\[\[\/?tts(?::[^[\]]*)?\]\]/gi;

/** Takes a model's `[[tts:…]]` tags out of its text. It may say what is spoken, but not in which voice. */
export const preparedSpeech = (cfg: OpenClawConfig, override: unknown, text: string): PreparedTtsRequest => {
  const ttsText = SPOKEN_PART.exec(text)?.[1]?.trim();
  const rest = text.replace(SPOKEN_PART, "");
  const cleanedText = rest.replace(DIRECTIVE, "");
  return {
    cfg: isRecord(override) ? { ...cfg, tts: layered(speechSettings(cfg, {}), override) } : cfg,
    directives: {
      cleanedText,
      ...(isText(ttsText) && { ttsText }),
      hasDirective: cleanedText !== text,
      overrides: {},
      warnings: (rest.match(DIRECTIVE) ?? []).filter((tag) => tag.includes("=")).map((tag) => `${tag} is not applied.`),
    },
  };
};
