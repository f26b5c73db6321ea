export { normalizeE164 } from "./lib/accounts/phone.js";
export { clampInt, clampNumber, clampNumber as clamp } from "./lib/coerce/bounds.js";
export { truncateUtf16Safe } from "./lib/coerce/strings.js";
export { ensureDir, pathExists } from "./lib/files/folders.js";
export { resolveRequiredHomeDir as resolveHomeDir, resolveUserPath } from "./lib/files/home.js";
export { fetchWithTimeout } from "./lib/http/requests.js";
export { escapeHtml, escapeRegExp } from "./lib/text/escape.js";
export {
  shortenHomeInString,
  shortenHomeInString as displayString,
  shortenHomePath,
  shortenHomePath as displayPath,
} from "./lib/text/home-paths.js";
export { safeParseJson } from "./lib/text/json.js";
export {
  boundedJsonUtf8Bytes,
  findGraphemeChunkEnd,
  sliceUtf16Safe,
  truncateCodePoints,
  truncateUtf8Prefix,
} from "./lib/text/slices.js";
export { runChannelProbe } from "./lib/timing/channel-probe.js";
export { sleep } from "./lib/timing/wait.js";
export { withTimeout } from "./lib/timing/with-timeout.js";
export { resolveStateDir as resolveConfigDir, STATE_DIR as CONFIG_DIR } from "./state-paths.js";
