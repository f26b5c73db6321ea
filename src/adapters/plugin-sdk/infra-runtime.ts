export * from "./lib/files/lock.js";
export { resolvePreferredOpenClawTmpDir } from "./lib/files/temp.js";
