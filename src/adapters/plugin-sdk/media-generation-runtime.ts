import { asPositiveFiniteNumber } from "./lib/coerce/numbers.js";

export {
  deriveAspectRatioFromSize,
  normalizeDurationToClosestMax,
  resolveClosestAspectRatio,
  resolveClosestResolution,
  resolveClosestSize,
} from "../../domain/messaging/geometry.js";
export * from "./lib/generation/downloads.js";

export interface MediaNormalizationEntry<Value> {
  requested?: Value;
  applied?: Value;
  derivedFrom?: string;
  supportedValues?: readonly Value[];
}

export const hasMediaNormalizationEntry = <Value>(
  entry: MediaNormalizationEntry<Value> | undefined,
): entry is MediaNormalizationEntry<Value> =>
  (entry?.requested ?? entry?.applied ?? entry?.derivedFrom ?? entry?.supportedValues?.[0]) !== undefined;

export const resolveMediaProviderDefaultTimeoutMs = (timeoutMs: number | undefined): number | undefined => {
  const given = asPositiveFiniteNumber(timeoutMs);
  return given && Math.max(1, Math.floor(given));
};

export const resolveMediaProviderRequestTimeoutMs = (params: {
  timeoutMs?: number;
  providerDefaultTimeoutMs?: number;
}): number | undefined =>
  resolveMediaProviderDefaultTimeoutMs(params.timeoutMs) ??
  resolveMediaProviderDefaultTimeoutMs(params.providerDefaultTimeoutMs);
