export { shouldHandleTextCommands } from "./lib/commands/catalog.js";
export { normalizeCommandBody } from "./lib/commands/detection.js";
