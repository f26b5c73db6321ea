export * from "./lib/inbound/fire-and-forget.js";
export * from "./lib/inbound/hook-events.js";
export * from "./lib/inbound/internal-hooks.js";
