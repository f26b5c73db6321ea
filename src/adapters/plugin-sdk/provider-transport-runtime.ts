export { mergeHeaders as mergeTransportHeaders } from "./lib/providers/requests/settings.js";
export * from "./lib/providers/transport/answers.js";
export * from "./lib/providers/transport/guarded-fetch.js";
export * from "./lib/providers/transport/history.js";
export * from "./lib/providers/transport/prompt-cache.js";
