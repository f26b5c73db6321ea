export {
  resolveIntegerOption,
  resolveNonNegativeIntegerOption,
  resolveOptionalIntegerOption,
} from "./lib/coerce/bounds.js";
export * from "./lib/coerce/numbers.js";
export * from "./lib/timing/delays.js";
export * from "./lib/timing/timestamps.js";
