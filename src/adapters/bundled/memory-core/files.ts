/** Finds an agent's notes, and reads them. */
import { closeSync, constants, fstatSync, openSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type MemoryExtraPath, resolveUserPath } from "openclaw/plugin-sdk/memory-core-host-engine-foundation";
import { isNoteName, mayHoldNotes } from "./names.js";

const MAX_NOTE_BYTES = 2 * 1024 * 1024;
const MAX_NOTES = 50_000;
const MAX_FOLDERS = 20_000;

export interface Roots {
  readonly workspaceDir: string;
  readonly extraPaths: ReadonlyArray<MemoryExtraPath>;
  /** Other agents' workspaces, which may lie inside this one. */
  readonly others: ReadonlyArray<string>;
}

interface Listing {
  /** Each file, by its path from the workspace. */
  readonly files: ReadonlyMap<string, string>;
  /** What was left out, and why. */
  readonly issues: string[];
}

export const pathFrom = (workspaceDir: string, file: string): string =>
  relative(workspaceDir, resolve(workspaceDir, file)).replaceAll(sep, "/");

export const reasonOf = (error: unknown): string => Object(error).code ?? Object(error).message;

/** Many small synchronous reads are far cheaper than asynchronous ones, so loops of them give way now and then. */
export const giveWay = (step: number): Promise<void> | undefined => (step % 256 === 255 ? setImmediate() : undefined);

const WILDCARDS: Record<string, string> = { "**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

const matcherOf = (glob: string): RegExp =>
  new RegExp(
    `^${glob.replace(/^\.\//, "").replace(/\*\*\/?|[*?.+^$()[\]{}|\\]/g, (it) => WILDCARDS[it] ?? `\\${it}`)}$`,
    "s",
  );

const realOf = (path: string): string[] => {
  try {
    return [realpathSync.native(path)];
  } catch {
    return [];
  }
};

/** A root may be a link, since the user named it. No link under one is followed. */
export const listNotes = async ({ workspaceDir, extraPaths, others }: Roots): Promise<Listing> => {
  const files = new Map<string, string>();
  const issues: string[] = [];
  const taken = new Set<string>();
  const foreign = new Set(others.flatMap(realOf));
  let folders = 0;
  const add = (path: string, file: string): void => {
    if (!taken.has(file) && files.size < MAX_NOTES) files.set(path, file);
    taken.add(file);
  };

  const walk = async (named: string, isWorkspace: boolean, pattern = "**"): Promise<void> => {
    const shown = pathFrom(workspaceDir, named);
    const [root] = realOf(named);
    if (!root) return void (isWorkspace || issues.push(`${shown} is in extraPaths, and was not found.`));
    if (statSync(root).isFile())
      return /\.md$/i.test(root) ? add(shown, root) : void issues.push(`${shown} is no Markdown.`);
    const matcher = matcherOf(pattern);
    const waiting = [""];
    for (const folder of waiting) {
      if (folders >= MAX_FOLDERS) return void issues.push(`Only the first ${MAX_FOLDERS} folders are searched.`);
      await giveWay(folders++);
      const atTop = isWorkspace && folder === "";
      const [dir, prefix] = [join(root, folder, sep), shown ? `${shown}/${folder}` : folder];
      try {
        for (const entry of readdirSync(dir, { withFileTypes: true })) {
          const { name } = entry;
          if (entry.isFile() && isNoteName(name, atTop) && matcher.test(folder + name)) add(prefix + name, dir + name);
          if (!mayHoldNotes(name, atTop) || foreign.has(dir + name)) continue;
          if (entry.isDirectory()) waiting.push(`${folder}${name}/`);
          if (entry.isSymbolicLink() && (isNoteName(name, atTop) || !name.includes(".")))
            issues.push(`${prefix}${name} is a link, and is not followed. Name it in extraPaths.`);
        }
      } catch (error) {
        issues.push(`${prefix || "The workspace"} cannot be read (${reasonOf(error)}).`);
      }
    }
  };

  await walk(workspaceDir, true);
  for (const extra of extraPaths) {
    const { path, pattern } = typeof extra === "string" ? { path: extra, pattern: undefined } : extra;
    if (path.trim())
      await walk(path.startsWith("~") ? resolveUserPath(path) : resolve(workspaceDir, path), false, pattern);
  }
  if (taken.size > MAX_NOTES) issues.push(`Only ${MAX_NOTES} of ${taken.size} notes are searched.`);
  return { files, issues };
};

/** With no byte order mark, and with `\n` between lines. It throws for what is too large, or no text file. */
export const readNote = (file: string): string => {
  const handle = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(handle);
    if (!stats.isFile()) throw new Error("it is no regular file");
    if (stats.size > MAX_NOTE_BYTES) throw new Error(`it is over ${MAX_NOTE_BYTES / 2 ** 20} MiB`);
    const bytes = readFileSync(handle);
    if (bytes[0] === 0xfe && bytes[1] === 0xff && bytes.length % 2 === 0) bytes.swap16();
    const text = bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8");
    if (text.includes("\0")) throw new Error("it is not text");
    return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  } finally {
    closeSync(handle);
  }
};
