export * from "./lib/accounts/name-matching.js";
