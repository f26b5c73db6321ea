/** Audio of one channel: 16-bit little-endian PCM, and G.711 mu-law. */
import type { RealtimeVoiceAudioFormat } from "../../../../domain/contract/realtime.js";

const samplesOf = (pcm: Buffer): number[] =>
  Array.from({ length: pcm.length >> 1 }, (_, at) => pcm.readInt16LE(at * 2));

const pcmOf = (samples: ReadonlyArray<number>): Buffer => {
  const pcm = Buffer.alloc(samples.length * 2);
  for (const [at, sample] of samples.entries())
    pcm.writeInt16LE(Math.max(-32_768, Math.min(32_767, Math.round(sample))), at * 2);
  return pcm;
};

const BIAS = 0x84;
const CLIP = 32_635;

const compress = (sample: number): number => {
  const biased = Math.min(Math.abs(sample), CLIP) + BIAS;
  const exponent = 24 - Math.clz32(biased);
  return ~((sample < 0 ? 0x80 : 0) | (exponent << 4) | ((biased >> (exponent + 3)) & 0x0f)) & 0xff;
};

const expand = (byte: number): number => {
  const bits = ~byte;
  const magnitude = ((((bits & 0x0f) << 3) + BIAS) << ((bits >> 4) & 7)) - BIAS;
  return bits & 0x80 ? -magnitude : magnitude;
};

export const pcmToMulaw = (pcm: Buffer): Buffer => Buffer.from(samplesOf(pcm).map(compress));

export const mulawToPcm = (mulaw: Buffer): Buffer => pcmOf(Array.from(mulaw, expand));

/** The filter looks this many samples each way, so a stream's output lags by as many. */
const REACH = 15;

/** A low-pass sinc under a Hann window, for a point `phase` of the way from one sample to the next. */
const kernelFor = (phase: number, cutoff: number): number[] => {
  const weights = Array.from({ length: 2 * REACH + 1 }, (_, tap) => {
    const angle = Math.PI * (tap - REACH - phase);
    return (angle === 0 ? cutoff : Math.sin(cutoff * angle) / angle) * (1 + Math.cos(angle / (REACH + 1)));
  });
  const sum = weights.reduce((total, weight) => total + weight);
  return weights.map((weight) => weight / sum);
};

export interface StreamingPcmResampler {
  /** Chunks may be cut anywhere, even inside a sample. */
  process(chunk: Buffer): Buffer;
  /** Gives the rest, and makes ready for another stream. */
  flush(): Buffer;
}

export const createStreamingPcmResampler = (from: number, to: number): StreamingPcmResampler => {
  if (![from, to].every((rate) => rate > 0 && Number.isFinite(rate)))
    throw new RangeError("A sample rate must be positive.");
  const kernels = new Map<number, number[]>();
  const cutoff = 0.94 * Math.min(1, to / from);
  /** The input that is still needed, of which `skipped` samples have gone. */
  let pending = Buffer.alloc(0);
  let skipped = 0;
  let made = 0;

  const render = (heldBack: number): Buffer => {
    const input = samplesOf(pending);
    const output: number[] = [];
    for (const end = Math.floor(((skipped + input.length - heldBack) * to) / from); made < end; made++) {
      const centre = Math.floor((made * from) / to) - skipped;
      const phase = (made * from) % to;
      const kernel = kernels.get(phase) ?? kernelFor(phase / to, cutoff);
      kernels.set(phase, kernel);
      const sampleAt = (tap: number): number =>
        input[Math.max(0, Math.min(input.length - 1, centre + tap - REACH))] ?? 0;
      output.push(kernel.reduce((sum, weight, tap) => sum + weight * sampleAt(tap), 0));
    }
    const spent = Math.max(0, Math.floor((made * from) / to) - REACH - skipped);
    pending = pending.subarray(spent * 2);
    skipped += spent;
    return pcmOf(output);
  };

  if (from === to) return { process: (chunk) => Buffer.from(chunk), flush: () => Buffer.alloc(0) };
  return {
    process: (chunk) => {
      pending = Buffer.concat([pending, chunk]);
      return render(REACH);
    },
    flush: () => {
      const rest = render(0);
      [pending, skipped, made] = [Buffer.alloc(0), 0, 0];
      return rest;
    },
  };
};

export const resamplePcm = (input: Buffer, from: number, to: number): Buffer => {
  const resampler = createStreamingPcmResampler(from, to);
  return Buffer.concat([resampler.process(input), resampler.flush()]);
};

export const resamplePcmTo8k = (input: Buffer, from: number): Buffer => resamplePcm(input, from, 8_000);

export const convertPcmToMulaw8k = (pcm: Buffer, from: number): Buffer => pcmToMulaw(resamplePcmTo8k(pcm, from));

const QUIETEST_AUDIBLE = 16;

export const isRealtimeVoiceAudioAudible = (audio: Buffer, { encoding }: RealtimeVoiceAudioFormat): boolean =>
  (encoding === "pcm16" ? samplesOf(audio) : Array.from(audio, expand)).some((it) => Math.abs(it) >= QUIETEST_AUDIBLE);

export const realtimeVoiceAudioDurationMs = (format: RealtimeVoiceAudioFormat, byteLength: number): number =>
  (byteLength * 1000) / (format.sampleRateHz * format.channels * (format.encoding === "pcm16" ? 2 : 1));
