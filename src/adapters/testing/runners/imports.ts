/** What a test runner is told about an author's own imports, which Chela's loader never sees. */
import { dirname, join } from "node:path";
import { sdkDir } from "../../loader/installation.js";
import { findInPackage } from "../../loader/resolve/files.js";
import { makePackages } from "../../loader/resolve/packages.js";
import { isLent, parseSdkSpecifier } from "../../loader/sdk/specifier.js";

const borrowed = (specifier: string, importer: string): string | undefined => {
  const from = (dir: string) => findInPackage(makePackages(), specifier, dir, "import");
  return from(dirname(importer)).foundIn ? undefined : from(sdkDir).file;
};

/** The file that the kit itself uses for the SDK, or for a lent package that the author has no copy of. */
export const fileFor = (specifier: string, importer: string): string | undefined => {
  const key = parseSdkSpecifier(specifier)?.key;
  if (key) return join(sdkDir, `${key}.js`);
  return isLent(specifier) ? borrowed(specifier, importer) : undefined;
};

/** Whether it names a part of OpenClaw that Chela has nothing for. */
export const isLacking = (specifier: string): boolean => {
  const request = parseSdkSpecifier(specifier);
  return request !== undefined && request.key === undefined;
};

export const lack = (specifier: string): { readonly code: string; readonly message: string } => ({
  code: "sdk_symbol_missing",
  message:
    `Chela's SDK lacks '${specifier}': see the compatibility page. ` +
    "Give createTestHost the plugin's folder, where only code that calls it fails.",
});
