export * from "./lib/access/runtime-group-policy.js";
