import { readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";

const MAX_BYTES = 2 * 1024 * 1024;

/** The text of a file as editors save it: UTF-8, or UTF-16 with its mark, and with either line ending. */
export const readText = (path: string, stats: Stats = statSync(path)): string => {
  // Reading a pipe or a device might never end.
  if (!stats.isFile()) throw new Error("it is not a file");
  if (stats.size > MAX_BYTES) throw new Error("it is over 2 MiB");
  const bytes = readFileSync(path);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes("\0")) throw new Error("it is not text");
  return text.replaceAll("\r\n", "\n");
};

/** The real path. It is judged before links are followed too, so the answer never tells what exists outside. */
export const resolveInside = (dir: string, path: string): string => {
  const root = realpathSync(dir);
  const within = (target: string): string => {
    const way = relative(root, target);
    if (way.split(sep)[0] === ".." || isAbsolute(way)) throw new Error("it leads out of the folder");
    return target;
  };
  return within(realpathSync(within(resolve(root, path))));
};

export const reasonOf = (thrown: unknown): string => {
  const { code, message } = thrown as NodeJS.ErrnoException;
  return code === "ENOENT" || code === "ENOTDIR" ? "it does not exist" : (code ?? message);
};
