import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A state folder that lasts as long as the process. */
export const scratchState = (): string => {
  const dir = mkdtempSync(join(tmpdir(), "chela-state-"));
  process.on("exit", () => rmSync(dir, { recursive: true, force: true }));
  return dir;
};

/** Some plugins look the state folder up themselves, and so do the programs that they run. */
export const pointAtState = (dir: string): string => {
  process.env.CHELA_STATE_DIR = dir;
  process.env.OPENCLAW_STATE_DIR = dir;
  return dir;
};
