import type { Open, OpenClawConfig } from "../../../../domain/contract/values.js";
import { isRecord, lowered } from "../../../../domain/data.js";
import { mergeDeep } from "../../plugin-config-runtime.js";
import { resolveAccountEntry } from "../accounts/entries.js";
import { agentConfig } from "../routing/agents.js";

export type TtsAutoMode = "off" | "always" | "inbound" | "tagged";

export const TTS_AUTO_MODES: ReadonlySet<TtsAutoMode> = new Set(["off", "always", "inbound", "tagged"]);

export const normalizeTtsAutoMode = (value: unknown): TtsAutoMode | undefined =>
  [...TTS_AUTO_MODES].find((mode) => mode === lowered(value));

export interface TtsConfigResolutionContext {
  agentId?: string;
  channelId?: string;
  accountId?: string;
}

/** `tts`, under the agent's, the channel's and the account's own, in that order. */
export const resolveEffectiveTtsConfig = (
  cfg: OpenClawConfig,
  given: string | TtsConfigResolutionContext = {},
): Open => {
  const { agentId, channelId, accountId }: TtsConfigResolutionContext =
    typeof given === "string" ? { agentId: given } : given;
  const channel = resolveAccountEntry<Open>(cfg.channels, lowered(channelId));
  const account = resolveAccountEntry<Open>(channel?.accounts, lowered(accountId));
  const layers = [cfg.tts ?? cfg.messages?.tts, agentId && agentConfig(cfg, agentId)?.tts, channel?.tts, account?.tts];
  return layers.filter(isRecord).reduce<unknown>((merged, layer) => mergeDeep(merged, layer), {}) as Open;
};
