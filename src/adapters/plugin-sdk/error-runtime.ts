export * from "./lib/errors/classes.js";
export * from "./lib/errors/format.js";
export * from "./lib/errors/inspect.js";
