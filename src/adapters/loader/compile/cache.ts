import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { nativeRequire } from "../installation.js";
import type { Program } from "./program.js";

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

const digestLength = 64;
const digest = (...parts: ReadonlyArray<string | Buffer>) =>
  parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");

/** An entry is a checksum, then a line for the shape, a line for the mappings, and the code. */
const entryAt = (dir: string, key: string): CacheEntry => {
  const path = join(dir, key);

  const sections = () => {
    try {
      const bytes = readFileSync(path);
      const body = bytes.subarray(digestLength);
      if (bytes.toString("latin1", 0, digestLength) !== digest(body)) return undefined;
      const first = body.indexOf("\n");
      const second = body.indexOf("\n", first + 1);
      return {
        shape: body.subarray(0, first),
        mappings: body.subarray(first, second),
        code: body.subarray(second + 1),
      };
    } catch {
      return undefined;
    }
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
    write: ({ shape, mappings, code }) => {
      const body = `${JSON.stringify(shape)}\n${JSON.stringify(mappings)}\n${code}`;
      const draft = `${path}.${randomUUID()}.tmp`;
      try {
        // Entries are run as code, so nobody else may write here.
        mkdirSync(dir, { recursive: true, mode: 0o700 });
        try {
          writeFileSync(draft, digest(body) + body, { mode: 0o600 });
          renameSync(draft, path);
        } finally {
          rmSync(draft, { force: true });
        }
        return true;
      } catch {
        return false;
      }
    },
  };
};

export const diskCache = (directory: string): Cache => {
  const dir = resolve(directory);
  let versions: string | undefined;
  return (file, source) => {
    versions ??= ["esbuild", "sucrase"].map((name) => nativeRequire(`${name}/package.json`).version).join();
    return entryAt(dir, digest(`${format},${versions},${extname(file)}\n`, source));
  };
};

const absent: CacheEntry = { read: () => undefined, readMappings: () => undefined, write: () => false };

export const noCache: Cache = () => absent;
