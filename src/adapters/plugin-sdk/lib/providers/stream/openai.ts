/** A model's `params` for OpenAI's Responses API. */
import type { Open } from "../../../../../domain/contract/values.js";
import { lowered } from "../../../../../domain/data.js";
import { asBoolean, normalizeFastMode } from "../../coerce/booleans.js";
import { resolveProviderRequestCapabilities } from "../requests/endpoints.js";
import type { StreamFn } from "../types.js";
import { createPayloadPatchStreamWrapper, paramOf } from "./payload-patch.js";

const oneOf = (words: readonly string[], value: unknown): string | undefined =>
  words.find((word) => word === lowered(value));

export const normalizeOpenAIServiceTier = (value: unknown): string | undefined =>
  oneOf(["auto", "default", "flex", "priority"], value);

export const resolveOpenAIServiceTier = (params: Open | undefined): string | undefined =>
  normalizeOpenAIServiceTier(paramOf(params, "serviceTier"));

export const resolveOpenAITextVerbosity = (params: Open | undefined): string | undefined =>
  oneOf(["low", "medium", "high"], paramOf(params, "textVerbosity"));

/** The setting may be a function, for a mode that changes during a run. */
export const resolveOpenAIFastMode = (params: Open | undefined): boolean | undefined => {
  const given = paramOf(params, "fastMode");
  return asBoolean(normalizeFastMode(typeof given === "function" ? given() : given));
};

/** Only OpenAI's own endpoints have service tiers. */
export const supportsOpenAIResponsesFastMode = (model: Open): boolean =>
  resolveProviderRequestCapabilities(model).allowsOpenAIServiceTier;

/** A tier that the request has already stands. */
export const createOpenAIServiceTierWrapper = (baseStreamFn: StreamFn | undefined, tier: string): StreamFn =>
  createPayloadPatchStreamWrapper(baseStreamFn, ({ payload, model }) => {
    if (supportsOpenAIResponsesFastMode(model)) payload.service_tier ??= tier;
  });

export const createOpenAIFastModeWrapper = (
  baseStreamFn: StreamFn | undefined,
  fastMode: boolean | (() => boolean | undefined) = true,
): StreamFn =>
  createPayloadPatchStreamWrapper(baseStreamFn, ({ payload, model }) => {
    if (supportsOpenAIResponsesFastMode(model) && resolveOpenAIFastMode({ fastMode }))
      payload.service_tier ??= "priority";
  });

/** ChatGPT's requests always carry a default verbosity, so there this one replaces it. */
export const createOpenAITextVerbosityWrapper = (baseStreamFn: StreamFn | undefined, verbosity: string): StreamFn =>
  createPayloadPatchStreamWrapper(baseStreamFn, ({ payload, model }) => {
    if (model.api === "openai-responses") payload.text = { verbosity, ...payload.text };
    if (model.api === "openai-chatgpt-responses") payload.text = { ...payload.text, verbosity };
  });
