export {
  buildOAuthRequestSignal,
  createOAuthLoginCancelledError,
  generateOAuthState,
  generatePKCE,
  oauthErrorHtml,
  oauthSuccessHtml,
  parseOAuthAuthorizationInput,
  resolveOAuthTokenExpiresAt,
  throwIfOAuthLoginAborted,
  withOAuthLoginAbort,
} from "./lib/providers/auth/oauth.js";
export {
  CODEX_CLI_PROFILE_ID,
  decodeOpenAICodexJwtPayload,
  resolveOpenAICodexAuthIdentity,
} from "./lib/providers/auth/vendors.js";
export { positiveSecondsToSafeMilliseconds as resolveOAuthTokenLifetimeMs } from "./lib/timing/delays.js";
