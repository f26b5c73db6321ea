import { lifecycleCodes } from "../../domain/diagnostics/codes/lifecycle.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";

export const lacking = (what: string): Problem => ({
  code: "host_lacks_platform",
  message: `The memory preset cannot ${what}.`,
  fix: lifecycleCodes.host_lacks_platform[1],
});
