export { readBooleanParam } from "./lib/tools/params.js";
