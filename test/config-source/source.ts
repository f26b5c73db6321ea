import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import type { ConfigOptions } from "../../src/adapters/config/environment.js";
import { configSourceLayer } from "../../src/adapters/config/layer.js";
import { ConfigSource } from "../../src/services/ports/config-source.js";
import { scratch } from "../support/scratch.js";

export const open = (options: ConfigOptions) => {
  const source = Effect.runSync(Effect.provide(ConfigSource, configSourceLayer({ env: {}, ...options })));
  return {
    file: source.file,
    read: () => Effect.runSync(source.read),
    readError: () => Effect.runSync(Effect.flip(source.read)),
    write: (before: any, after: any) => Effect.runPromise(source.write(before, after)),
    writeError: (before: any, after: any) => Effect.runPromise(Effect.flip(source.write(before, after))),
  };
};

/** A source over `chela.json5` in a fresh folder, with `others` beside it. */
export const openFile = (content: unknown, { others = {}, env = {} } = {}) => {
  const dir = scratch({ "chela.json5": content, ...others });
  const file = join(dir, "chela.json5");
  return { ...open({ config: file, env }), dir, file, text: () => readFileSync(file, "utf8") };
};
