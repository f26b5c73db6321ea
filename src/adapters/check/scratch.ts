import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sdkDir } from "../loader/installation.js";
import { MARK } from "./strays.js";

/** A file of the library's build, by its path under `adapters`. The CLI's bundle does not have it. */
export const programAt = (path: string): string => join(sdkDir, "..", path);

/** All that the plugin's process gets of the user's variables. */
const PASSED_ON = ["PATH", "LANG", "LC_ALL", "TZ", "NODE_EXTRA_CA_CERTS", "SystemRoot"];

export interface Scratch {
  readonly dir: string;
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
}

/** However `work` or this process ends, the folder goes, and so does every process that has its mark. */
export const inScratch = async <A>(work: (scratch: Scratch) => Promise<A>): Promise<A> => {
  const dir = realpathSync.native(mkdtempSync(join(tmpdir(), "chela-check-")));
  const sweeper = spawn(process.execPath, [programAt("check/sweeper.js"), dir], {
    cwd: tmpdir(),
    env: {},
    detached: true,
    windowsHide: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const swept = once(sweeper, "close");
  try {
    const [home, temp] = [join(dir, "home"), join(dir, "tmp")];
    for (const folder of [home, temp]) mkdirSync(folder);
    const env = {
      ...Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]])),
      HOME: home,
      USERPROFILE: home,
      TMPDIR: temp,
      TEMP: temp,
      CHELA_STATE_DIR: join(home, ".chela"),
      [MARK]: dir,
    };
    return await work({ dir, home, env });
  } finally {
    sweeper.stdin.end();
    await swept;
  }
};
