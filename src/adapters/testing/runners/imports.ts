/** What a test runner is told about an author's own imports, which Chela's loader never sees. */
import { dirname, join } from "node:path";
import { codedError } from "../../loader/errors.js";
import { sdkDir } from "../../loader/installation.js";
import { findInPackage } from "../../loader/resolve/files.js";
import { makePackages } from "../../loader/resolve/packages.js";
import { isLent, parseSdkSpecifier } from "../../loader/sdk/specifier.js";

const borrowed = (specifier: string, importer: string): string | undefined => {
  const from = (dir: string) => findInPackage(makePackages(), specifier, dir, "import");
  return from(dirname(importer)).foundIn ? undefined : from(sdkDir).file;
};

/**
 * The file that the kit itself uses for the SDK, or for a lent package that the author has no copy of. Other imports are
 * the runner's. It throws for a part of OpenClaw that Chela lacks.
 */
export const fileFor = (specifier: string, importer: string): string | undefined => {
  const request = parseSdkSpecifier(specifier);
  if (!request) return isLent(specifier) ? borrowed(specifier, importer) : undefined;
  if (request.key) return join(sdkDir, `${request.key}.js`);
  throw codedError(
    "sdk_symbol_missing",
    `Cannot find module '${specifier}' imported from ${importer}. Chela's SDK lacks it: see the compatibility page. ` +
      "Give createTestHost the plugin's folder, where only code that calls it fails.",
  );
};
