export { coerceSecretRef } from "./lib/credentials/secret-input.js";
