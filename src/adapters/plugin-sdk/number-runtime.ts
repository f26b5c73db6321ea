export {
  addSafeTimeoutDelayGraceMs,
  resolveIntegerOption,
  resolveNonNegativeIntegerOption,
  resolveOptionalIntegerOption,
  resolvePromptHistoryLimit,
} from "./lib/coerce/bounds.js";
export * from "./lib/coerce/dates.js";
export * from "./lib/coerce/numbers.js";
export { formatByteSize } from "./lib/text/byte-size.js";
export * from "./lib/timing/delays.js";
export * from "./lib/timing/timestamps.js";
