export {
  readProviderJsonArrayFieldResponse,
  readProviderJsonObjectResponse,
  readProviderJsonResponse,
  readProviderResponseErrorText,
  readProviderTextResponse,
  readResponseTextLimited,
} from "./lib/http/bodies.js";
export * from "./lib/http/deadline.js";
export {
  assertOkOrThrowHttpError,
  assertOkOrThrowProviderError,
  createProviderHttpError,
  extractProviderErrorDetail,
  extractProviderRequestId,
  formatProviderErrorPayload,
  formatProviderHttpErrorMessage,
  ProviderHttpError,
  truncateErrorDetail,
} from "./lib/http/provider-errors.js";
export { redactProviderResponseErrorText } from "./lib/http/redaction.js";
export { fetchWithTimeout, normalizeBaseUrl } from "./lib/http/requests.js";
