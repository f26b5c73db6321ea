import * as Effect from "effect/Effect";
import type { CapabilityWork } from "../../services/capabilities/capabilities.js";
import { makeGeneration } from "./generation.js";
import { makeListings } from "./listings.js";
import { makeParts } from "./parts.js";
import { makeSpeech } from "./speech.js";
import { makeTools } from "./tools.js";
import { makeUnderstanding } from "./understanding.js";
import { makeWeb } from "./web.js";

export const makeWork = Effect.gen(function* () {
  const parts = yield* makeParts;
  const work: CapabilityWork = {
    ...makeWeb(parts),
    ...(yield* makeSpeech(parts)),
    ...(yield* makeUnderstanding(parts)),
    ...makeGeneration(parts),
    read: parts.files.read,
    providers: makeListings(parts),
  };
  return { work, tools: yield* makeTools(parts, work) };
});

export type WorkNeeds = Effect.Effect.Context<typeof makeWork>;
