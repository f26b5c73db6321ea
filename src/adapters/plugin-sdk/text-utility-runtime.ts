export { clampInt, clampNumber, clampNumber as clamp } from "./lib/coerce/bounds.js";
export { truncateUtf16Safe } from "./lib/coerce/strings.js";
export { ensureDir, pathExists } from "./lib/files/folders.js";
export { resolveUserPath } from "./lib/files/home.js";
export { escapeHtml, escapeRegExp } from "./lib/text/escape.js";
export { safeParseJson } from "./lib/text/json.js";
export { sleep } from "./lib/timing/wait.js";
export { withTimeout } from "./lib/timing/with-timeout.js";
