import * as Effect from "effect/Effect";
import type { Choice } from "../../domain/capabilities/family.js";
import type { RealtimeTranscriptionProviderPlugin } from "../../domain/contract/realtime.js";
import { expectedAudio } from "../../domain/realtime/audio.js";
import type { TranscriptionEvent } from "../../domain/realtime/events.js";
import type { Setup } from "../../domain/realtime/families.js";
import { shapes } from "../../domain/realtime/requests.js";
import { string } from "../../domain/shape.js";
import type { TranscriptionSession } from "../../services/capabilities/realtime.js";
import type { Line } from "./line.js";
import { valid } from "./switchboard.js";

export const connectTranscription = async (
  { provider, config, setup: { providerConfig } }: Choice<RealtimeTranscriptionProviderPlugin, Setup>,
  line: Line<TranscriptionEvent>,
): Promise<TranscriptionSession> => {
  const transcript = (final: boolean) =>
    line.hear({ text: string }, (text: string) => ({ type: "transcript", text, final }));
  const theirs = provider.createSession({
    cfg: config,
    providerConfig,
    onSpeechStart: () => line.emit({ type: "speechStart" }),
    onPartial: transcript(false),
    onTranscript: transcript(true),
    onError: line.fail,
  });
  line.release = () => theirs.close();
  await theirs.connect();
  return {
    ...line.session,
    audio: expectedAudio(providerConfig),
    sendAudio: (audio) =>
      Effect.zipRight(
        valid(shapes.audio, "audio", audio),
        line.write(() => theirs.sendAudio(line.frameOf(audio))),
      ),
  };
};
