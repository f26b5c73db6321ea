import * as Effect from "effect/Effect";
import { makeAgentRuntimeHost } from "./agent-runtime-host.js";
import { makeAuthHost } from "./auth-host.js";
import { makeChannelHost } from "./channel-host.js";
import { makeEmbeddingHost } from "./embedding-host.js";
import { makeMemoryHost } from "./memory-host.js";
import { makeModelHost } from "./model-host.js";
import { makeRealtimeHost } from "./realtime-host.js";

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
