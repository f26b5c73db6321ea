type Amounts = Record<"audioMs" | "sourceAudioBytes" | "sinkAudioBytes", number>;

export interface RealtimeVoiceOutputActivitySnapshot extends Amounts {
  chunks: number;
  playbackStarted: boolean;
  streamEnding: boolean;
  lastAudioAt?: number;
  playbackStartedAt?: number;
}

export interface RealtimeVoiceOutputActivityTracker {
  markStreamOpened(): void;
  markStreamEnding(): void;
  markPlaybackStarted(): void;
  markAudio(delta: Partial<Amounts>): void;
  reset(): void;
  isActive(sinkActive?: boolean): boolean;
  isInterruptible(sinkActive?: boolean): boolean;
  elapsedPlaybackMs(): number;
  /** How long until the audio so far should have been played, if its playing has begun. */
  playbackWatchdogDelayMs(options: { marginMs: number; minMs?: number }): number | undefined;
  snapshot(): RealtimeVoiceOutputActivitySnapshot;
}

const AMOUNTS = ["audioMs", "sourceAudioBytes", "sinkAudioBytes"] as const;
const NOT_PLAYING = { playbackStarted: false, streamEnding: false };
const SILENT = { audioMs: 0, chunks: 0, sourceAudioBytes: 0, sinkAudioBytes: 0, ...NOT_PLAYING };

/** Keeps count of an answer's audio, for a transport that must tell whether speech interrupts it. */
export const createRealtimeVoiceOutputActivityTracker = ({
  now = Date.now,
}: {
  now?: () => number;
} = {}): RealtimeVoiceOutputActivityTracker => {
  let state: RealtimeVoiceOutputActivitySnapshot = { ...SILENT };
  const isActive = (sinkActive = false): boolean => sinkActive || state.chunks > 0;
  const elapsedPlaybackMs = (): number => (state.playbackStartedAt === undefined ? 0 : now() - state.playbackStartedAt);
  return {
    markStreamOpened: () => {
      const { lastAudioAt: _audio, playbackStartedAt: _playback, ...counts } = state;
      state = { ...counts, ...NOT_PLAYING };
    },
    markStreamEnding: () => {
      state.streamEnding = true;
    },
    markPlaybackStarted: () => {
      state.playbackStarted = true;
      state.playbackStartedAt ??= now();
    },
    markAudio: (delta) => {
      for (const amount of AMOUNTS) state[amount] += Math.max(0, delta[amount] ?? 0);
      state.chunks++;
      state.lastAudioAt = now();
    },
    reset: () => {
      state = { ...SILENT };
    },
    isActive,
    isInterruptible: isActive,
    elapsedPlaybackMs,
    playbackWatchdogDelayMs: ({ marginMs, minMs = 1_000 }) =>
      state.playbackStarted && state.audioMs > 0
        ? Math.max(minMs, state.audioMs - elapsedPlaybackMs() + marginMs)
        : undefined,
    snapshot: () => ({ ...state }),
  };
};
