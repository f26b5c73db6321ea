/** Retired from OpenClaw in favour of narrower subpaths. Its log files and diagnostics are not offered. */

export { parseInlineDirectives, sanitizeReplyDirectiveId } from "../../domain/messaging/directives.js";
export * from "./lib/coerce/retired.js";
export { getChildLogger, toPinoLikeLogger } from "./lib/logging/child-logger.js";
export { bindAbortRelay } from "./lib/network/proxy-fetch.js";
export { resolveGlobalMap, resolveGlobalSingleton } from "./lib/state/shared.js";
export * from "./lib/text/basics.js";
export * from "./lib/text/identifiers.js";
export { stripReplayedToolText as stripDowngradedToolCallText } from "./lib/text/sanitize/tool-calls.js";
export { buildTimeoutAbortSignal } from "./lib/timing/timeout-signal.js";
export { resolveStateDir as resolveConfigDir, STATE_DIR as CONFIG_DIR } from "./state-paths.js";
export * from "./string-coerce-runtime.js";
export * from "./text-chunking.js";
