#!/usr/bin/env node
/** Runs the CLI's bundle, whose chunks are CommonJS so that their bytecode can be kept. Only the build runs this file. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { CodeCache } from "./code-cache.js";

/** A gateway may never exit in good order. By then it has started, and has not yet compacted its heap. */
const SAVE_AFTER_MS = 2_500;

const cache = new CodeCache();
const chunks = new Map<string, { exports: unknown }>();

const wrap = (source: string): string => `(function(module,require,__chunkUrl){"use strict";${source}\n})`;

const load = (name: string): unknown => {
  if (!name.startsWith("./")) return require(name);
  const known = chunks.get(name);
  if (known) return known.exports;
  const [file, chunk] = [join(__dirname, name), { exports: {} }];
  cache.compile(file, wrap).runInThisContext()(chunk, load, pathToFileURL(file).href);
  chunks.set(name, chunk);
  return chunk.exports;
};

setTimeout(cache.save, SAVE_AFTER_MS).unref();
process.on("exit", cache.save);

void (load("./main.js") as typeof import("../cli/main.js")).main(process.argv.slice(2));
