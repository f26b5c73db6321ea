/** The models of a server that the user runs, such as vLLM or llama.cpp. */
import type { Open } from "../../../../../domain/contract/values.js";
import { getIn, isRecord, isText } from "../../../../../domain/data.js";
import { asPositiveSafeInteger } from "../../coerce/numbers.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { formatErrorMessage } from "../../errors/format.js";
import { normalizeBaseUrl } from "../../http/requests.js";
import { createSubsystemLogger } from "../../logging/subsystem-logger.js";
import { fetchCatalogPage, fetchLiveProviderModelRows } from "../discovery/pages.js";
import { contextWindowOf } from "../discovery/project.js";
import { findConfiguredProvider } from "../model-ids.js";
import type { CatalogContext, ModelDefinitionConfig } from "../types.js";
import { selfHostedModel } from "./defaults.js";

const log = createSubsystemLogger("providers");

/** The server is asked about no more models than this, so that a long list stays quick. */
const MAX_PROBES = 32;

interface LocalServer {
  baseUrl: string;
  apiKey?: string;
  label: string;
  contextWindow?: number;
  maxTokens?: number;
  discoverRuntimeContext?: boolean;
  timeoutMs?: number;
  propsTimeoutMs?: number;
  signal?: AbortSignal;
}

/** llama.cpp may run a model with less context than it was trained for, and says so under `/props`. */
const runtimeContext = async (params: LocalServer, base: string, id?: string): Promise<number | undefined> => {
  const query = id === undefined ? "" : `?${new URLSearchParams({ model: id, autoload: "false" })}`;
  const endpoint = `${base.replace(/\/v1$/, "")}/props${query}`;
  const request = { ...params, providerId: params.label, endpoint, timeoutMs: params.propsTimeoutMs ?? 2500 };
  const { body } = await fetchCatalogPage(request, endpoint).catch(() => ({ body: undefined }));
  return asPositiveSafeInteger(getIn(body, ["default_generation_settings", "n_ctx"]) ?? getIn(body, ["n_ctx"]));
};

/** A server that cannot be asked has no models, and is logged. */
export const discoverOpenAICompatibleLocalModels = async (
  params: LocalServer & { rawResult?: boolean },
): Promise<ModelDefinitionConfig[]> => {
  if (params.rawResult) {
    const message = "discoverOpenAICompatibleLocalModels has no rawResult in Chela. List the models in the config.";
    throw Object.assign(new Error(message), { code: "sdk_symbol_missing" });
  }
  const base = normalizeBaseUrl(params.baseUrl, "");
  const request = { ...params, providerId: params.label, endpoint: `${base}/models` };
  const listed = await fetchLiveProviderModelRows(request).catch((error): unknown[] => {
    log.warn(`The models of ${params.label} could not be listed: ${formatErrorMessage(error)}`);
    return [];
  });
  const rows: Open[] = listed.filter(isRecord).filter((row) => isText(row.id));
  const probes = params.contextWindow === undefined && params.discoverRuntimeContext !== false ? MAX_PROBES : 0;
  return Promise.all(
    rows.map(async (row, index) => {
      const id = row.id.trim();
      const contextTokens = index < probes && (await runtimeContext(params, base, rows.length > 1 ? id : undefined));
      const model = selfHostedModel(id, {
        reasoning: /r1|reason|think/i.test(id),
        contextWindow: params.contextWindow ?? asPositiveSafeInteger(row.meta?.n_ctx_train) ?? contextWindowOf(row),
        maxTokens: params.maxTokens,
      });
      return { ...model, ...(contextTokens && { contextTokens }) };
    }),
  );
};

/** A provider that the user wrote out is not asked, unless they allow all its models with `<provider>/*`. */
export const discoverOpenAICompatibleSelfHostedProvider = async <Provider extends object>(params: {
  ctx: CatalogContext;
  providerId: string;
  buildProvider(params: { apiKey?: string; baseUrl?: string }): Promise<Provider>;
}): Promise<{ provider: Provider & { apiKey: string } } | null> => {
  const { ctx, providerId } = params;
  const configured = findConfiguredProvider(ctx.config, providerId);
  const { models = {}, modelPolicy } = ctx.config.agents?.defaults ?? {};
  if (configured && ![...Object.keys(models), ...(modelPolicy?.allow ?? [])].includes(`${providerId}/*`)) return null;
  const { apiKey, discoveryApiKey } = ctx.resolveProviderApiKey(providerId);
  if (!apiKey) return null;
  const baseUrl = normalizeOptionalString(configured?.baseUrl);
  return {
    provider: { ...(await params.buildProvider({ apiKey: discoveryApiKey, ...(baseUrl && { baseUrl }) })), apiKey },
  };
};
