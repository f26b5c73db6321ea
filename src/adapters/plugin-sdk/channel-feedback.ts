export * from "./lib/feedback/ack.js";
export * from "./lib/feedback/failures.js";
export * from "./lib/feedback/status-reactions.js";
