export {
  readFiniteNumberParam,
  readNonNegativeIntegerParam,
  readNumberParam,
  readPositiveIntegerParam,
  readStringArrayParam,
  readStringOrNumberParam,
  readStringParam,
} from "./lib/tools/params.js";
