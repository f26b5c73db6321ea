export * from "./lib/inbound/guard-policy.js";
