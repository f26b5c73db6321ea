import type { SpeechProviderPlugin } from "../../domain/contract/capabilities.js";
import { providerLookups } from "./lib/providers/lookups.js";

export { asBoolean } from "./lib/coerce/booleans.js";
export { asFiniteNumber } from "./lib/coerce/numbers.js";
export { asOptionalRecord as asObject } from "./lib/coerce/records.js";
export {
  normalizeOptionalLowercaseString as normalizeSpeechProviderId,
  normalizeOptionalString as trimToUndefined,
} from "./lib/coerce/strings.js";
export { readResponseTextLimited } from "./lib/http/bodies.js";
export {
  assertOkOrThrowProviderError,
  createProviderHttpError,
  extractProviderErrorDetail,
  extractProviderRequestId,
  formatProviderErrorPayload,
  formatProviderHttpErrorMessage,
  truncateErrorDetail,
} from "./lib/http/provider-errors.js";
export * from "./lib/speech/settings.js";
export * from "./lib/speech/values.js";

export const {
  list: listSpeechProviders,
  list: listLoadedSpeechProviders,
  get: getSpeechProvider,
  canonicalize: canonicalizeSpeechProviderId,
} = providerLookups<SpeechProviderPlugin>("registerSpeechProvider");
