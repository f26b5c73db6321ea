import * as Effect from "effect/Effect";
import { makeAgentRuntimeHost } from "./agent-runtimes.js";
import { makeChannelHost } from "./channels.js";
import { makeEmbeddingHost } from "./embeddings.js";
import { makeMemoryHost } from "./memory.js";
import { makeAuthHost } from "./model-auth.js";
import { makeModelHost } from "./models.js";
import { makeRealtimeHost } from "./realtime.js";

/** The parts of `SdkHost` that are the same for every plugin. */
export const makeSdkParts = Effect.all({
  agentRuntimes: makeAgentRuntimeHost,
  channels: makeChannelHost,
  embeddings: makeEmbeddingHost,
  memory: makeMemoryHost,
  modelAuth: makeAuthHost,
  models: makeModelHost,
  realtime: makeRealtimeHost,
});
