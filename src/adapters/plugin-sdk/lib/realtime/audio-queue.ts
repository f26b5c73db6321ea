type Overflow = "drop-oldest" | "reject-newest";

export interface RealtimeVoiceAudioQueue {
  /** It keeps a copy. False if the frame was refused. */
  enqueue(audio: Buffer): boolean;
  dequeue(): Buffer | undefined;
  drain(): Buffer[];
  clear(): void;
}

/** Holds audio while a provider connects. */
export const createRealtimeVoiceAudioQueue = (
  overflow?: Overflow,
  { maxBytes = 1024 * 1024, maxFrames = 320 } = {},
): RealtimeVoiceAudioQueue => {
  const frames: Buffer[] = [];
  let bytes = 0;
  const dequeue = (): Buffer | undefined => {
    bytes -= frames[0]?.length ?? 0;
    return frames.shift();
  };
  const drain = (): Buffer[] => {
    bytes = 0;
    return frames.splice(0);
  };
  return {
    dequeue,
    drain,
    clear: () => void drain(),
    enqueue: (audio) => {
      const isFull = (): boolean => frames.length >= maxFrames || bytes + audio.length > maxBytes;
      if (audio.length > maxBytes || (overflow === "reject-newest" && isFull())) return false;
      while (isFull()) dequeue();
      bytes += audio.length;
      frames.push(Buffer.from(audio));
      return true;
    },
  };
};
