/** Describing a model that is newer than the plugin, after a known one. For `resolveDynamicModel`. */
import type { Open } from "../../../../../domain/contract/values.js";
import { lowered } from "../../../../../domain/data.js";
import { normalizeModelCompat } from "./compat.js";
import { FREE } from "./pricing.js";

export const DEFAULT_CONTEXT_TOKENS = 200_000;

type Context = Open<{
  modelId: string;
  modelRegistry: { find(provider: string, id: string): Open | null | undefined };
}>;
type Finish = (model: Open) => Open;

interface Source {
  providerId?: string;
  templateIds?: readonly string[];
}

const findTemplate = (ctx: Context, ownId: string, sources: readonly Source[]): Open | undefined => {
  for (const { providerId = ownId, templateIds = [] } of sources) {
    for (const id of templateIds.filter(Boolean)) {
      const template = ctx.modelRegistry.find(providerId, id);
      if (template) return template;
    }
  }
  return undefined;
};

interface TemplateParams extends Source {
  providerId: string;
  modelId: string;
  ctx: Context;
  patch?: Open;
}

export const buildFirstTemplateModel = (
  params: TemplateParams,
  finish: Finish = (model) => model,
): Open | undefined => {
  const [template, id] = [findTemplate(params.ctx, params.providerId, [params]), params.modelId.trim()];
  return template && finish({ ...template, id, name: id, ...params.patch });
};

export const cloneFirstTemplateModel = (params: TemplateParams): Open | undefined =>
  buildFirstTemplateModel(params, normalizeModelCompat);

interface FamilyCase {
  /** Ids in lower case, or a test of one. */
  match: readonly string[] | ((normalizedModelId: string) => boolean);
  templateIds?: readonly string[];
  /** In place of `templateIds`, for templates that other providers have. */
  templateSources?: readonly Source[];
  patch?: Open | ((found: { modelId: string; normalizedModelId: string; providerId: string; template?: Open }) => Open);
}

interface FamilyParams {
  providerId: string;
  ctx: Context;
  modelId?: string;
  normalizedModelId?: string;
  /** The first that matches counts. */
  cases: readonly FamilyCase[];
  /** Goes under the case's own. */
  patch?: Open;
  /** A model that is already known is given back as it is. */
  preserveExisting?: boolean;
  /** With no template, the patches alone make the model. */
  synthesize?: boolean;
}

export const buildFamilyForwardCompatModel = (
  params: FamilyParams,
  finish: Finish = (model) => model,
): Open | undefined => {
  const { providerId, ctx } = params;
  const modelId = (params.modelId ?? ctx.modelId).trim();
  const { normalizedModelId = lowered(modelId) } = params;
  const family = params.cases.find(({ match }) =>
    typeof match === "function" ? match(normalizedModelId) : match.includes(normalizedModelId),
  );
  if (!family) return undefined;
  const existing = params.preserveExisting && ctx.modelRegistry.find(providerId, modelId);
  if (existing) return existing;
  const template = findTemplate(ctx, providerId, family.templateSources ?? [family]);
  if (!template && !params.synthesize) return undefined;
  const found = { modelId, normalizedModelId, providerId, template };
  return finish({
    ...(template ?? { cost: { ...FREE }, contextWindow: DEFAULT_CONTEXT_TOKENS, maxTokens: DEFAULT_CONTEXT_TOKENS }),
    id: modelId,
    name: modelId,
    ...params.patch,
    ...(typeof family.patch === "function" ? family.patch(found) : family.patch),
  });
};

export const resolveFamilyForwardCompatModel = (params: FamilyParams): Open | undefined =>
  buildFamilyForwardCompatModel(params, normalizeModelCompat);
