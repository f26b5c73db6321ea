export { resolveProviderIdForAuth } from "./lib/providers/auth/variables.js";
