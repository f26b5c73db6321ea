export { withFileLock } from "./lib/files/lock.js";
