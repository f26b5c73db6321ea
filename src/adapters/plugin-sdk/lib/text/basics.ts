/** Small helpers that two subpaths offer alike. */
export { normalizeE164 } from "../accounts/phone.js";
export { clampInt, clampNumber, clampNumber as clamp } from "../coerce/bounds.js";
export { truncateUtf16Safe } from "../coerce/strings.js";
export { ensureDir, pathExists } from "../files/folders.js";
export { resolveRequiredHomeDir as resolveHomeDir, resolveUserPath } from "../files/home.js";
export { fetchWithTimeout } from "../http/requests.js";
export { runChannelProbe } from "../timing/channel-probe.js";
export { sleep } from "../timing/wait.js";
export { withTimeout } from "../timing/with-timeout.js";
export { escapeHtml, escapeRegExp } from "./escape.js";
export {
  shortenHomeInString,
  shortenHomeInString as displayString,
  shortenHomePath,
  shortenHomePath as displayPath,
} from "./home-paths.js";
export { safeParseJson } from "./json.js";
export {
  boundedJsonUtf8Bytes,
  findGraphemeChunkEnd,
  sliceUtf16Safe,
  truncateCodePoints,
  truncateUtf8Prefix,
} from "./slices.js";
