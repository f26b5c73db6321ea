export { resolveGlobalMap, resolveGlobalSingleton } from "./lib/state/shared.js";
