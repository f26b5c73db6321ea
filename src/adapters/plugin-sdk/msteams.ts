/** OpenClaw has removed this subpath. These are the helpers in it that had nothing to do with Teams. */
export { DEFAULT_ACCOUNT_ID } from "./account-id.js";
export { readJsonFileWithFallback, writeJsonFileAtomically } from "./json-store.js";
export { withFileLock } from "./lib/files/lock.js";
export { getFileExtension } from "./lib/media/kinds.js";
export { loadOutboundMediaFromUrl, loadWebMedia } from "./lib/media/lazy.js";
export { resolveChannelMediaMaxBytes } from "./lib/media/limits.js";
export { detectMime, extensionForMime } from "./lib/media/mime.js";
export { extractOriginalFilename } from "./lib/media/store.js";
export { isPrivateIpAddress } from "./lib/network/addresses.js";
export { fetchWithSsrFGuard } from "./lib/network/guarded-fetch.js";
export {
  buildHostnameAllowlistPolicyFromSuffixAllowlist,
  isHttpsUrlAllowedByHostnameSuffixAllowlist,
  normalizeHostnameSuffixAllowlist,
} from "./lib/network/policy.js";
export { sleep } from "./lib/timing/wait.js";
export { DEFAULT_WEBHOOK_MAX_BODY_BYTES } from "./lib/webhooks/body.js";
