export * from "./lib/text/basics.js";
export { resolveStateDir as resolveConfigDir, STATE_DIR as CONFIG_DIR } from "./state-paths.js";
