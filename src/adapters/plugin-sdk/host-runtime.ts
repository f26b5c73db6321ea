export { normalizeHostname } from "./lib/network/hostnames.js";
