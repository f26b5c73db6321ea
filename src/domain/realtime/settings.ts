import * as Schema from "effect/Schema";
import { recordOf, section } from "../decode.js";

const choice = { provider: Schema.String, providers: recordOf(recordOf(Schema.Unknown)) };

export const realtimeSettings = {
  talk: section({
    agentId: Schema.String,
    transcription: section(choice),
    realtime: section({
      ...choice,
      model: Schema.String,
      speakerVoice: Schema.String,
      voice: Schema.String,
      instructions: Schema.String,
    }),
  }),
  transcripts: section({ enabled: Schema.Boolean }),
};
