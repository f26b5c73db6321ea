import type { OpenClawConfig } from "../../../../../domain/contract/values.js";
import { definedFields } from "../../../../../domain/data.js";
import { asBoolean } from "../../coerce/booleans.js";
import { asRecord } from "../../coerce/records.js";
import { normalizeLowercaseStringOrEmpty, normalizeOptionalString } from "../../coerce/strings.js";
import { findConfiguredProvider, normalizeModelId, normalizeProviderId } from "../model-ids.js";

export interface ConfiguredProviderCatalogEntry {
  provider: string;
  id: string;
  name: string;
  contextWindow?: number;
  reasoning?: boolean;
  input?: string[];
}

const INPUTS = ["text", "image", "audio", "video", "document"];

/** The models that the user listed under `models.providers.<id>`, as rows for `augmentModelCatalog`. */
export const readConfiguredProviderCatalogEntries = (params: {
  config?: OpenClawConfig;
  providerId: string;
  /** The provider that the rows name, where it is not `providerId`. */
  publishedProviderId?: string;
}): ConfiguredProviderCatalogEntry[] => {
  const provider = params.publishedProviderId ?? params.providerId;
  const models = findConfiguredProvider(params.config, params.providerId)?.models;
  return (Array.isArray(models) ? models : []).map(asRecord).flatMap((model) => {
    const written = normalizeOptionalString(model.id);
    if (!written) return [];
    const id = normalizeModelId(provider, written);
    const { contextWindow } = model;
    const input = Array.isArray(model.input) ? model.input.filter((kind) => INPUTS.includes(kind)) : [];
    return definedFields({
      provider,
      id,
      name: normalizeOptionalString(model.name) ?? id,
      contextWindow: typeof contextWindow === "number" && contextWindow > 0 ? contextWindow : undefined,
      reasoning: asBoolean(model.reasoning),
      input: input.length > 0 ? input : undefined,
    });
  });
};

/** The provider's entry for the earliest of `templateIds` that it has, in any case. */
export const findCatalogTemplate = <Entry extends { provider: string; id: string }>(params: {
  entries: readonly Entry[];
  providerId: string;
  templateIds: readonly string[];
}): Entry | undefined => {
  const own = params.entries.filter(
    (entry) => normalizeProviderId(entry.provider) === normalizeProviderId(params.providerId),
  );
  return params.templateIds
    .map(normalizeLowercaseStringOrEmpty)
    .map((id) => own.find((entry) => normalizeLowercaseStringOrEmpty(entry.id) === id))
    .find(Boolean);
};
