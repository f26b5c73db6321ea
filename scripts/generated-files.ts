import { readFileSync } from "node:fs";
import { exportMap } from "./exports.js";
import { compatibilityPage } from "./pages/compatibility.js";
import { errorsPage } from "./pages/errors.js";
import { surfacePage } from "./pages/surface.js";

export const root = new URL("..", import.meta.url);

/** The files that follow from the tables, with what each should hold. A test fails when one is out of date. */
export const generatedFiles = async (): Promise<Record<string, string>> => {
  const manifest: object = JSON.parse(readFileSync(new URL("package.json", root), "utf8"));
  return {
    "package.json": `${JSON.stringify({ ...manifest, exports: exportMap() }, null, 2)}\n`,
    "docs/errors.md": errorsPage(),
    "docs/compatibility.md": await compatibilityPage(),
    "docs/surface.md": surfacePage(),
  };
};
