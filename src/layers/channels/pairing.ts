import * as Effect from "effect/Effect";
import type { Pairing } from "../../services/channels/pairing.js";
import type { ChannelParts, EngineNeeds } from "./parts.js";

export const makePairing = (_parts: ChannelParts): Effect.Effect<Pairing, never, EngineNeeds> => Effect.succeed({});
