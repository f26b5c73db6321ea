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

const FAMILIES = {
  search: () => webSearch,
  fetch: () => webFetch,
  speech: (agentId) => speech({ agentId }),
  "image-understanding": () => understanding("image"),
  "audio-understanding": () => understanding("audio"),
  "video-understanding": () => understanding("video"),
  "image-generation": () => generation("image"),
  "music-generation": () => generation("music"),
  "video-generation": () => generation("video"),
} satisfies Record<FamilyName, (agentId?: string) => unknown>;

export const makeListings =
  ({ engine }: Parts): CapabilityWork["providers"] =>
  (name, agentId) =>
    Effect.map(
      engine.survey(FAMILIES[name](agentId) as unknown as Family<Open<Provided>, unknown>, { agentId }),
      (standings) =>
        standings.map(({ provider, owner, lacks, selected }) => ({
          available: true,
          configured: lacks === undefined,
          selected,
          id: provider.id,
          pluginId: owner.id,
          ...Object.fromEntries(DESCRIPTIVE.flatMap((key) => (provider[key] ? [[key, copyData(provider[key])]] : []))),
          ...(lacks && { lacks }),
        })),
    );
