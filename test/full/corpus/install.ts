import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../../support/scratch.js";
import { outputOf } from "../run.js";

const store = join(import.meta.dirname, "../../../.corpus");

/** Fetches a published package into a folder of its own, once, and gives the package's path. None of its code runs. */
export const install = async ({ name, version }) => {
  const dir = join(store, `${name.replace("/", "+")}@${version}`);
  // npm writes the lock file last, so an install that was cut short is done again.
  if (!existsSync(join(dir, "package-lock.json"))) {
    rmSync(dir, { recursive: true, force: true });
    writeFiles(dir, { "package.json": { private: true } });
    const flags = ["--ignore-scripts", "--legacy-peer-deps", "--save-exact", "--no-audit", "--no-fund"];
    await outputOf(["npm", "install", ...flags, `${name}@${version}`], { cwd: dir });
  }
  return join(dir, "node_modules", name);
};
