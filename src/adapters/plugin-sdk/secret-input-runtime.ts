export type { SecretInput } from "../../domain/contract/values.js";
export * from "./lib/credentials/configured.js";
export * from "./lib/credentials/secret-input.js";
