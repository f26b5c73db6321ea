export * from "./lib/coerce/booleans.js";
export * from "./lib/coerce/lists.js";
export {
  asDateTimestampMs,
  asFiniteNumber,
  asFiniteNumberInRange,
  asPositiveSafeInteger,
  asSafeIntegerInRange,
  parseFiniteNumber,
  parseStrictFiniteNumber,
  parseStrictInteger,
  parseStrictNonNegativeInteger,
  parseStrictPositiveInteger,
} from "./lib/coerce/numbers.js";
export * from "./lib/coerce/records.js";
export * from "./lib/coerce/slugs.js";
export * from "./lib/coerce/strings.js";
