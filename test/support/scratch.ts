import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** Writes files under `dir`. An object is written as JSON. */
export const writeFiles = (dir: string, files: Record<string, unknown>) => {
  for (const [name, content] of Object.entries(files)) {
    const file = join(dir, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(
      file,
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
  }
  return dir;
};

/** A folder that is removed when the test ends. */
export const scratch = (files: Record<string, unknown> = {}) => {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "chela-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return writeFiles(dir, files);
};
