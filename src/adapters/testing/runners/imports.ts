/** What a test runner is told about an author's own imports, which Chela's loader never sees. */
import { join } from "node:path";
import { codedError } from "../../loader/errors.js";
import { sdkDir } from "../../loader/installation.js";
import { parseSdkSpecifier } from "../../loader/sdk/specifier.js";

/** The file that the kit itself uses for an import of the SDK. It throws for a part of OpenClaw that Chela lacks. */
export const sdkFileFor = (specifier: string, importer: string | undefined): string | undefined => {
  const request = parseSdkSpecifier(specifier);
  if (request?.key) return join(sdkDir, `${request.key}.js`);
  if (!request) return undefined;
  const from = importer ? ` imported from ${importer}` : "";
  throw codedError(
    "sdk_symbol_missing",
    `Cannot find module '${specifier}'${from}. Chela's SDK lacks it: see docs/compatibility.md in the chela package. ` +
      "Give createTestHost the plugin's folder, which loads without it until it is used.",
  );
};

/** A package that Chela lends is looked for from here, if the author has no copy. */
export const lender: string = join(sdkDir, "index.js");
