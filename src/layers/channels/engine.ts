import * as Effect from "effect/Effect";
import type { ChannelEngine } from "../../services/channels/channels.js";
import { makePairing } from "./pairing.js";
import type { ChannelParts, EngineNeeds } from "./parts.js";

export const makeEngine: Effect.Effect<ChannelEngine, never, EngineNeeds> = Effect.gen(function* () {
  return { pairing: yield* makePairing({} as ChannelParts) };
});
