import type { RealtimeProviderConfig } from "../contract/realtime.js";
import { lowered } from "../data.js";

/** Always of one channel. */
export interface AudioFormat {
  readonly encoding: string;
  readonly sampleRateHz: number;
}

const SPELLINGS = { g711_ulaw: /^$|ulaw|pcmu/, pcm16: /^(pcm|pcm16|linear16|pcm_s16le)$/ };

/** What a transcription provider expects. By convention that is telephone audio, unless its settings say otherwise. */
export const expectedAudio = ({ encoding, sampleRate }: RealtimeProviderConfig): AudioFormat => ({
  encoding: Object.entries(SPELLINGS).find(([, spelt]) => spelt.test(lowered(encoding)))?.[0] ?? lowered(encoding),
  sampleRateHz: Number(sampleRate) > 0 ? Number(sampleRate) : 8_000,
});
