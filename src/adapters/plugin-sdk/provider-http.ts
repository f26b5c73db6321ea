export {
  assertProviderBinaryResponseContent,
  readProviderBinaryResponse,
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
export {
  resolveProviderEndpoint,
  resolveProviderRequestCapabilities,
  resolveProviderRequestPolicy,
} from "./lib/providers/requests/endpoints.js";
export { executeProviderOperationWithRetry, providerOperationRetryConfig } from "./lib/providers/requests/retry.js";
export * from "./lib/providers/requests/send.js";
export { postMultipartRequest as postTranscriptionRequest } from "./lib/providers/requests/send.js";
export {
  resolveProviderHttpRequestConfig,
  resolveProviderHttpRequestConfigWithOriginTrust,
  resolveProviderRequestHeaders,
  sanitizeConfiguredModelProviderRequest,
} from "./lib/providers/requests/settings.js";
export { openProviderWebSocket } from "./lib/providers/requests/socket.js";
export { inspectTlsCertificateError } from "./lib/providers/requests/tls-errors.js";
export * from "./lib/providers/requests/transcription.js";
