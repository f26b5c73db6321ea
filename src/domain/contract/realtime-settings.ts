import { isRecord, lowered } from "../data.js";
import type { RealtimeProviderConfig, RealtimeVoiceAudioFormat } from "./realtime.js";

/** Providers and clients know the tool that asks the agent by this name. */
export const CONSULT_TOOL_NAME = "openclaw_agent_consult";

export const VOICE_FORMATS = {
  pcm16: { encoding: "pcm16", sampleRateHz: 24_000, channels: 1 },
  g711_ulaw: { encoding: "g711_ulaw", sampleRateHz: 8_000, channels: 1 },
} as const satisfies Record<string, RealtimeVoiceAudioFormat>;

/**
 * A provider's settings, out of a map by name. Those under its id count before those under its aliases, and an earlier
 * alias before a later. An alias by which it was `chosen` counts first, and the other aliases then do not count.
 */
export const settingsOf = (
  { id, aliases }: { readonly id: string; readonly aliases?: ReadonlyArray<string> },
  byName: unknown,
  chosen?: string,
): RealtimeProviderConfig => {
  const entries = new Map(Object.entries(isRecord(byName) ? byName : {}).map(([key, value]) => [lowered(key), value]));
  const names = chosen ? [chosen, id] : [id, ...(Array.isArray(aliases) ? aliases : [])];
  return Object.assign(
    {},
    ...names
      .toReversed()
      .map((name) => entries.get(lowered(name)))
      .filter(isRecord),
  );
};
