import { extname, join, resolve } from "node:path";
import { nativeRequire } from "../installation.js";
import type { Program } from "./program.js";
import { digest, readSealed, writeSealed } from "./sealed-file.js";

/** Raise this with every change to the `Program` that a source gives, or to an entry's layout. */
const format = 4;

/** The disk cache's place for one source text. It never throws: a damaged entry is a miss. */
export interface CacheEntry {
  readonly read: () => Omit<Program, "mappings"> | undefined;
  readonly readMappings: () => Program["mappings"] | undefined;
  /** Tells whether the program was stored. */
  readonly write: (program: Program) => boolean;
}

export type Cache = (file: string, source: Buffer) => CacheEntry;

/** An entry is a line for the shape, a line for the mappings, and the code. */
const entryAt = (path: string): CacheEntry => {
  const sections = () => {
    const body = readSealed(path);
    if (!body) return undefined;
    const first = body.indexOf("\n");
    const second = body.indexOf("\n", first + 1);
    return { shape: body.subarray(0, first), mappings: body.subarray(first, second), code: body.subarray(second + 1) };
  };

  return {
    read: () => {
      const found = sections();
      return found && { shape: JSON.parse(found.shape.toString()), code: found.code.toString() };
    },
    readMappings: () => {
      const found = sections();
      return found && JSON.parse(found.mappings.toString());
    },
    write: ({ shape, mappings, code }) =>
      writeSealed(path, Buffer.from(`${JSON.stringify(shape)}\n${JSON.stringify(mappings)}\n${code}`)),
  };
};

export const diskCache = (directory: string): Cache => {
  const dir = resolve(directory);
  let versions: string | undefined;
  return (file, source) => {
    versions ??= [nativeRequire("esbuild/package.json").version, nativeRequire("sucrase/package.json").version].join();
    return entryAt(join(dir, digest(`${format},${versions},${extname(file)}\n`, source)));
  };
};

const absent: CacheEntry = { read: () => undefined, readMappings: () => undefined, write: () => false };

export const noCache: Cache = () => absent;
