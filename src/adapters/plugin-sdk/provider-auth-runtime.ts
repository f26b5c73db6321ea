export { withoutProfile as removeAuthProfileConfig } from "../../domain/auth/config-edits.js";
export {
  buildOAuthCallbackOriginResolver,
  startProviderOAuthLoopbackCallbackServer,
  waitForLocalOAuthCallback,
} from "./lib/providers/auth/callback-server.js";
export { generateOAuthState, parseOAuthCallbackInput } from "./lib/providers/auth/oauth.js";
export {
  removeProviderAuthProfilesWithLock,
  resolveProviderAuthProfileMetadata,
} from "./lib/providers/auth/profiles.js";
export {
  executeWithApiKeyRotation,
  getRuntimeAuthForModel,
  isProviderAuthError,
  requireApiKey,
  resolveApiKeyForProvider,
} from "./lib/providers/auth/requests.js";
export {
  collectProviderApiKeysForExecution,
  NON_ENV_SECRETREF_MARKER,
  resolveAwsSdkEnvVarName,
  resolveEnvApiKey,
} from "./lib/providers/auth/variables.js";
