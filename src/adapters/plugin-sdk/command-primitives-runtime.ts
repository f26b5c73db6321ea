export { isAbortRequestText, isBtwRequestText } from "./lib/commands/detection.js";
