import type { Open, OpenClawConfig } from "../../../../domain/contract/values.js";
import { lowered } from "../../../../domain/data.js";
import { type TtsScope, ttsSettingsFor } from "../../../../domain/messaging/tts-settings.js";

export type TtsAutoMode = "off" | "always" | "inbound" | "tagged";

export const TTS_AUTO_MODES: ReadonlySet<TtsAutoMode> = new Set(["off", "always", "inbound", "tagged"]);

export const normalizeTtsAutoMode = (value: unknown): TtsAutoMode | undefined =>
  [...TTS_AUTO_MODES].find((mode) => mode === lowered(value));

export type TtsConfigResolutionContext = TtsScope;

export const resolveEffectiveTtsConfig = (cfg: OpenClawConfig, given: string | TtsConfigResolutionContext = {}): Open =>
  ttsSettingsFor(cfg, typeof given === "string" ? { agentId: given } : given);
