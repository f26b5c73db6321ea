export { createChannelDmPolicy } from "./lib/setup/policies.js";
