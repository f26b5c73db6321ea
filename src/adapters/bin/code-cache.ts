/**
 * Keeps V8's bytecode for the CLI's chunks between runs. Node's own cache is taken before a module runs, and so lacks
 * nearly every function. This one is taken afterwards, which saves a quarter of a gateway's start.
 */
import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";
import { digest, readSealed, writeSealed } from "../loader/compile/sealed-file.js";

/** Nothing if another user could have put code there. */
const ownFolder = (): string | undefined => {
  const user = process.getuid?.();
  // systemd names this folder. A service's temporary one may not outlast a restart.
  const parent = process.env.CACHE_DIRECTORY?.split(":")[0] || tmpdir();
  const folder = join(parent, `chela-code-cache-${user ?? "user"}`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const { uid, mode } = lstatSync(folder);
    return user === undefined || (uid === user && (mode & 0o077) === 0) ? folder : undefined;
  } catch {
    return undefined;
  }
};

const KEPT_MS = 30 * 24 * 3_600_000;

/** Each upgrade leaves its entries behind. One that is still wanted is made again. */
const dropOld = (folder: string): void => {
  try {
    const entries = readdirSync(folder).map((name) => join(folder, name));
    for (const entry of entries) if (Date.now() - statSync(entry).mtimeMs > KEPT_MS) rmSync(entry);
  } catch {
    // Another run is doing the same, or the disk is read-only.
  }
};

interface Compiled {
  readonly script: Script;
  readonly entry: string;
  storedBytes: number;
}

export class CodeCache {
  private readonly compiled: Compiled[] = [];

  compile(file: string, wrap: (source: string) => string): Script {
    // V8 knows a source only by its length, and an installer may set mtime. Nobody can set ctime.
    const { ino, ctimeMs } = statSync(file);
    const entry = digest(JSON.stringify([process.versions, process.arch, file, ino, ctimeMs]));
    // A gateway loads chunks for weeks, in which the folder may be cleared away and made again by someone else.
    const folder = ownFolder();
    const cachedData = folder === undefined ? undefined : readSealed(join(folder, entry));
    const script = new Script(wrap(readFileSync(file, "utf8")), { filename: pathToFileURL(file).href, cachedData });
    this.compiled.push({
      script,
      entry,
      storedBytes: cachedData && !script.cachedDataRejected ? cachedData.length : 0,
    });
    return script;
  }

  /** A new chunk means a new kind of work, which has also run more of the chunks that were known. */
  readonly save = (): void => {
    if (this.compiled.every(({ storedBytes }) => storedBytes > 0)) return;
    const folder = ownFolder();
    if (!folder) return;
    for (const chunk of this.compiled) {
      const bytes = chunk.script.createCachedData();
      // A process that has run for long has dropped the bytecode of its start.
      if (bytes.length <= chunk.storedBytes) continue;
      writeSealed(join(folder, chunk.entry), bytes);
      chunk.storedBytes = bytes.length;
    }
    dropOld(folder);
  };
}
