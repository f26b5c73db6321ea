import * as Layer from "effect/Layer";
import type { SessionDiscussionProvider } from "../../domain/contract/sessions.js";
import type { GenerationId } from "../../domain/plugins/owner.js";
import { Discussions } from "../../services/sessions/discussions.js";

export const discussionsLayer: Layer.Layer<Discussions> = Layer.sync(Discussions, () => {
  const providers = new Map<GenerationId, SessionDiscussionProvider>();
  return {
    add: (generation, provider) => {
      providers.delete(generation);
      providers.set(generation, provider);
      return () => void providers.delete(generation);
    },
    all: () => [...providers].reverse(),
  };
});
