/** What OpenRouter's public list says of its models, for hooks that cannot wait for it. */
import type { Open } from "../../../../../domain/contract/values.js";
import { asPositiveSafeInteger } from "../../coerce/numbers.js";
import { formatErrorMessage } from "../../errors/format.js";
import { readProviderJsonArrayFieldResponse } from "../../http/bodies.js";
import { assertOkOrThrowHttpError } from "../../http/provider-errors.js";
import { createSubsystemLogger } from "../../logging/subsystem-logger.js";
import { resolveGlobalMap } from "../../state/shared.js";
import { recordsIn } from "../fields.js";
import { FREE, normalizeOpenRouterModelPricing } from "../models/pricing.js";
import { normalizeOpenRouterModelReasoning } from "../models/thinking.js";
import { getCachedLiveCatalogValue } from "./cache.js";

const LIST_URL = "https://openrouter.ai/api/v1/models";
const LABEL = "OpenRouter's list of models";
const KNOWN = Symbol.for("chela.providers.openrouter-models");

const log = createSubsystemLogger("providers");

const capabilitiesOf = (row: Open): Open => {
  const { supported_parameters: parameters, top_provider: limits, architecture } = row;
  const inputs = architecture?.input_modalities ?? architecture?.modality?.split("->")[0];
  return {
    name: row.name ?? row.id,
    input: inputs?.includes("image") ? ["text", "image"] : ["text"],
    reasoning: parameters?.includes("reasoning") ?? false,
    ...normalizeOpenRouterModelReasoning(row.reasoning),
    ...(parameters && { supportsTools: parameters.includes("tools") }),
    contextWindow: asPositiveSafeInteger(limits?.context_length ?? row.context_length) ?? 128_000,
    maxTokens: asPositiveSafeInteger(limits?.max_completion_tokens) ?? 8192,
    cost: normalizeOpenRouterModelPricing(row.pricing) ?? { ...FREE },
  };
};

const refresh = async (): Promise<void> => {
  const known = resolveGlobalMap<string, Open>(KNOWN);
  try {
    const response = await fetch(LIST_URL, { signal: AbortSignal.timeout(10_000) });
    await assertOkOrThrowHttpError(response, LABEL);
    const rows = recordsIn(await readProviderJsonArrayFieldResponse(response, LABEL, "data"));
    for (const row of rows) known.set(row.id, capabilitiesOf(row));
  } catch (error) {
    log.warn(`${LABEL} could not be read: ${formatErrorMessage(error)}`);
  }
};

/** Knows only what `loadOpenRouterModelCapabilities` has loaded. */
export const getOpenRouterModelCapabilities = (modelId: string): Open | undefined =>
  resolveGlobalMap<string, Open>(KNOWN).get(modelId);

/** Asks for the list if the model is not known, at most every 30 s. A failure is logged, and leaves it unknown. */
export const loadOpenRouterModelCapabilities = async (modelId: string): Promise<void> => {
  if (!getOpenRouterModelCapabilities(modelId))
    await getCachedLiveCatalogValue({ keyParts: [LIST_URL], load: refresh });
};
