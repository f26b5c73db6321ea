export { buildOauthProviderAuthResult } from "./lib/providers/auth/credentials.js";
