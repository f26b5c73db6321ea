import { constants, existsSync, mkdirSync } from "node:fs";
import { appendFile, mkdir, open, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { resolveInside } from "./text-files.js";

const { O_APPEND, O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_RDWR } = constants;

/** Each folder is judged before the next is made in it, so nothing is made outside `dir`. */
const folderInside = (dir: string, path: string): string => {
  if (path !== dirname(path)) {
    const target = join(folderInside(dir, dirname(path)), basename(path));
    if (!existsSync(target)) mkdirSync(target, { mode: 0o700 });
  }
  return resolveInside(dir, path);
};

export const appendInside = async (dir: string, path: string, text: string): Promise<void> => {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const target = join(folderInside(dir, dirname(path)), basename(path));
  const file = await open(target, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK, 0o600);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new Error("it is not a file");
    const { buffer: last } = await file.read(Buffer.from("\n"), 0, 1, Math.max(0, stats.size - 1));
    await file.appendFile(`${last.toString() === "\n" ? "" : "\n"}${text.endsWith("\n") ? text : `${text}\n`}`);
  } finally {
    await file.close();
  }
};

export const extend = async (path: string, size: number, text: string): Promise<number | undefined> => {
  if (size === 0) {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(path, text, { mode: 0o600 });
  } else if ((await stat(path).catch(() => undefined))?.size !== size) return undefined;
  else if (text) await appendFile(path, text);
  return size + Buffer.byteLength(text);
};
