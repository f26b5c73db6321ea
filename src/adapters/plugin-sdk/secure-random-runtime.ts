export { generateSecureToken, generateSecureUuid } from "./lib/credentials/random.js";
