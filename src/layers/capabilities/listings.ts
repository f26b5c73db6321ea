import * as Effect from "effect/Effect";
import { generation } from "../../domain/capabilities/families/generation.js";
import { speech } from "../../domain/capabilities/families/speech.js";
import { understanding } from "../../domain/capabilities/families/understanding.js";
import { webFetch, webSearch } from "../../domain/capabilities/families/web.js";
import type { Family, Provided } from "../../domain/capabilities/family.js";
import type { Open } from "../../domain/contract/values.js";
import { copyData } from "../../domain/data.js";
import type { CapabilityWork, FamilyName } from "../../services/capabilities/capabilities.js";
import type { Parts } from "./parts.js";

const DESCRIPTIVE = ["label", "envVars", "defaultModel", "defaultModels", "models", "voices", "capabilities"];

export const makeListings = ({ engine }: Parts): CapabilityWork["providers"] => {
  const listed = <P extends Open<Provided>, S>(family: Family<P, S>) =>
    Effect.map(engine.survey(family), (standings) =>
      standings.map(({ provider, owner, lacks, selected }) => ({
        available: true as const,
        configured: lacks === undefined,
        selected,
        id: provider.id,
        pluginId: owner.id,
        ...Object.fromEntries(DESCRIPTIVE.flatMap((key) => (provider[key] ? [[key, copyData(provider[key])]] : []))),
        ...(lacks && { lacks }),
      })),
    );
  const listings: Record<FamilyName, (agentId?: string) => ReturnType<CapabilityWork["providers"]>> = {
    search: () => listed(webSearch),
    fetch: () => listed(webFetch),
    speech: (agentId) => listed(speech({ agentId })),
    "image-understanding": () => listed(understanding("image")),
    "audio-understanding": () => listed(understanding("audio")),
    "video-understanding": () => listed(understanding("video")),
    "image-generation": () => listed(generation("image")),
    "music-generation": () => listed(generation("music")),
    "video-generation": () => listed(generation("video")),
  };
  return (family, agentId) => listings[family](agentId);
};
