import { accessSync, constants, rmSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import { memoryCodes } from "../../domain/diagnostics/codes/memory.js";
import { promptCodes } from "../../domain/diagnostics/codes/prompt.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { Environment } from "../../services/ports/environment.js";
import { PromptFiles } from "../../services/ports/prompt-files.js";
import { readText, reasonOf, resolveInside } from "./text-files.js";

const MAX_CACHED_FILES = 256;

const reading = <A>(path: string, read: () => A): Effect.Effect<A, Problem> =>
  Effect.try({
    try: read,
    catch: (thrown): Problem => ({
      code: "prompt_file_unreadable",
      message: `${path} cannot be read: ${reasonOf(thrown)}.`,
      fix: promptCodes.prompt_file_unreadable[1],
    }),
  });

const writing = <A>(
  path: string,
  write: (writes: typeof import("./writes.js")) => Promise<A>,
): Effect.Effect<A, Problem> =>
  Effect.tryPromise({
    try: async () => write(await import("./writes.js")),
    catch: (thrown): Problem => ({
      code: "context_file_unwritable",
      message: `${path} cannot be written: ${reasonOf(thrown)}.`,
      fix: memoryCodes.context_file_unwritable[1],
    }),
  }).pipe(Effect.uninterruptible);

const isProgram = (path: string): boolean =>
  Either.try(() => {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  }).pipe(Either.getOrElse(() => false));

export const promptFilesLayer: Layer.Layer<PromptFiles, never, Environment> = Layer.effect(
  PromptFiles,
  Effect.map(Environment, ({ variables }) => {
    const cache = new Map<string, { readonly stamp: string; readonly text: string }>();
    return {
      read: (path) =>
        reading(path, () => {
          const stats = statSync(path, { throwIfNoEntry: false });
          if (!stats) return undefined;
          const stamp = [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join();
          const known = cache.get(path);
          if (known?.stamp === stamp) return known.text;
          const text = readText(path, stats);
          if (cache.size >= MAX_CACHED_FILES) cache.clear();
          cache.set(path, { stamp, text });
          return text;
        }),
      readInside: (dir, path) => reading(path, () => readText(resolveInside(dir, path))),
      findSkills: (rootDir, listed) =>
        Effect.promise(async () => (await import("./find-skills.js")).findSkills(rootDir, listed)),
      appendInside: (dir, path, text) => writing(path, ({ appendInside }) => appendInside(dir, path, text)),
      extend: (path, size, text) => writing(path, ({ extend }) => extend(path, size, text)),
      remove: (path) => reading(path, () => rmSync(path, { force: true })),
      platform: process.platform,
      hasProgram: (name) => {
        const endings =
          process.platform === "win32" ? ["", ...(variables.PATHEXT ?? ".EXE;.CMD;.BAT").split(";")] : [""];
        const folders = (variables.PATH ?? "").split(delimiter).filter(Boolean);
        return folders.some((folder) => endings.some((ending) => isProgram(join(folder, name + ending))));
      },
    };
  }),
);
