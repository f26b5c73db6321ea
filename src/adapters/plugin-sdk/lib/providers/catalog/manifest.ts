import type { Open } from "../../../../../domain/contract/values.js";
import { getIn } from "../../../../../domain/data.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { normalizeModelId, normalizeProviderId } from "../model-ids.js";
import { FREE } from "../models/pricing.js";
import type { ModelDefinitionConfig, ModelProviderConfig } from "../types.js";
import { readManifestCatalog } from "./manifest-schema.js";

export const findManifestCatalog = (manifest: unknown, providerId: string): unknown =>
  getIn(manifest, ["modelCatalog", "providers", providerId]);

export const readManifestProviderDefaultModelRef = (manifest: unknown, providerId: string): string | undefined => {
  const model = normalizeOptionalString(getIn(findManifestCatalog(manifest, providerId), ["defaultModel"]));
  return model && `${normalizeProviderId(providerId)}/${model}`;
};

const badCatalog = (providerId: string, fault: string): Error =>
  new Error(`modelCatalog.providers.${providerId} in the plugin's manifest ${fault}.`);

/** The first option under each id, from the smallest to the largest. */
const sortWindows = (options: Open[]): Open[] =>
  options
    .filter((option, index) => options.findIndex(({ id }) => id === option.id) === index)
    .sort((left, right) => left.contextWindow - right.contextWindow || left.id.localeCompare(right.id));

const toModel = (providerId: string, row: Open): ModelDefinitionConfig => {
  for (const limit of ["contextWindow", "maxTokens"]) {
    if (!(limit in row)) throw badCatalog(providerId, `needs a positive ${limit} for the model "${row.id}"`);
  }
  if (row.input?.includes("document")) {
    throw badCatalog(providerId, `gives the model "${row.id}" the input "document". Use "text" or "image"`);
  }
  const id = normalizeModelId(providerId, row.id);
  const { contextWindows, contextWindowDefault, ...rest } = row;
  const hasWindowChoice = contextWindows?.some((option: Open) => option.id === contextWindowDefault);
  return {
    name: id,
    reasoning: false,
    input: ["text"],
    ...rest,
    id,
    cost: { ...FREE, ...row.cost },
    ...(hasWindowChoice && { contextWindows: sortWindows(contextWindows), contextWindowDefault }),
  };
};

/** Turns one provider of a manifest's `modelCatalog` into a provider config that shares no data with the manifest. */
export const buildManifestModelProviderConfig = (params: {
  providerId: string;
  catalog: unknown;
}): ModelProviderConfig => {
  const { providerId } = params;
  const catalog = readManifestCatalog(params.catalog);
  if (!catalog) throw badCatalog(providerId, "must exist, and list at least one model with an id");
  if (!catalog.baseUrl) throw badCatalog(providerId, "needs a baseUrl");
  if (catalog.models.length !== getIn(params.catalog, ["models", "length"])) {
    throw badCatalog(providerId, "has a model without an id");
  }
  return { ...catalog, baseUrl: catalog.baseUrl, models: catalog.models.map((row: Open) => toModel(providerId, row)) };
};
