import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as Either from "effect/Either";

export const MAX_WATCHED_FILES = 5_000;

/** Folders of other people's files, or of what tools make. Hidden ones, such as `.git`, are left out too. */
const MADE = new Set(["node_modules", "dist", "coverage"]);

/** Editors' backups, locks and files on their way to a rename, and logs. */
const PASSING = /~$|^#.*#$|^4913$|\.(?:sw[a-p]|tmp|log|tsbuildinfo)$|\.tmp\.[\w.]+$|___jb_\w+___$|^\.#|^\.DS_Store$/;

const stampOf = (file: string): string | undefined =>
  Either.getOrUndefined(
    Either.try(() => {
      const { ino, size, mtimeMs, ctimeMs } = statSync(file);
      return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
    }),
  );

/**
 * Tells which of a plugin's files have been saved, made or removed. It looks, and does not listen, since file events
 * miss mounted folders, and lose a file that an editor replaces.
 */
export class Saves {
  /** There were more files than are looked at. */
  isCutShort = false;
  private readonly beyond = new Set<string>();
  private readonly handled: Map<string, string | undefined>;
  private seen: ReadonlyMap<string, string | undefined>;

  /** `ignored` holds paths of files and folders, and may grow. */
  constructor(
    private readonly root: string,
    readonly ignored: Set<string>,
  ) {
    this.seen = this.look();
    this.handled = new Map(this.seen);
  }

  /** Watches these too, wherever they are. */
  follow(files: ReadonlyArray<string>): void {
    for (const file of files) {
      if (!this.beyond.has(file) && !this.seen.has(file)) this.handled.set(file, stampOf(file));
      this.beyond.add(file);
    }
  }

  /** The files that have changed, and have then stood still since the last call, so that none is read half written. */
  take(): ReadonlyArray<string> {
    const before = this.seen;
    const now = this.look();
    this.seen = now;
    const saved = [...new Set([...now.keys(), ...this.handled.keys()])].filter(
      (file) => now.get(file) !== this.handled.get(file) && now.get(file) === before.get(file),
    );
    for (const file of saved) {
      if (now.has(file)) this.handled.set(file, now.get(file));
      else this.handled.delete(file);
    }
    return saved.filter((file) => !this.ignored.has(file));
  }

  /** Nearer files come first, so that the limit never costs the manifest. */
  private look(): Map<string, string | undefined> {
    const files: string[] = [];
    const folders = [this.root];
    for (const folder of folders) {
      if (files.length + folders.length > MAX_WATCHED_FILES) break;
      const entries = Either.try(() => readdirSync(folder, { withFileTypes: true }));
      for (const entry of Either.getOrElse(entries, () => [])) {
        const path = join(folder, entry.name);
        if (MADE.has(entry.name) || PASSING.test(entry.name) || this.ignored.has(path)) continue;
        if (!entry.isDirectory()) files.push(path);
        else if (!entry.name.startsWith(".")) folders.push(path);
      }
    }
    this.isCutShort = files.length + folders.length > MAX_WATCHED_FILES;
    return new Map([...files.slice(0, MAX_WATCHED_FILES), ...this.beyond].map((file) => [file, stampOf(file)]));
  }
}
