import { createWriteStream, existsSync, readdirSync, statSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import { ConfigError } from "../../domain/errors.js";
import { messageOf } from "../../domain/text.js";
import { Environment } from "../../services/ports/environment.js";
import { isInside, realPath } from "../config/includes.js";

/** Folders of the state that are caches, or earlier backups and reports. */
const NOT_BACKED_UP = ["cache", "backups", "migration"];

/** The time, as part of a file's name. */
export const timestamp: Effect.Effect<string> = Effect.map(Clock.currentTimeMillis, (now) =>
  new Date(now).toISOString().replaceAll(":", "-"),
);

/** A backup holds secrets, and never replaces a file. */
const PRIVATE = { mode: 0o600, flag: "wx", flags: "wx" };

const save = (file: string, write: () => Promise<void>): Effect.Effect<string, ConfigError> =>
  Effect.tryPromise({
    try: async () => {
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await write().catch(async (error: NodeJS.ErrnoException) => {
        if (error.code !== "EEXIST") await rm(file, { force: true });
        throw error;
      });
      return file;
    },
    catch: (error) =>
      new ConfigError({
        code: "backup_failed",
        message: `Nothing was changed, since the backup ${file} could not be written: ${messageOf(error)}`,
        fix: "Remove that cause, and run the command again.",
      }),
  });

/** Saves a file's bytes under `backups/` in the state folder, and says where. */
export const backUpFile = (
  file: string,
  bytes: () => Promise<Buffer>,
): Effect.Effect<string, ConfigError, Environment> =>
  Effect.gen(function* () {
    const copy = join((yield* Environment).stateDir, "backups", `${yield* timestamp}-${basename(file)}`);
    return yield* save(copy, async () => writeFile(copy, await bytes(), PRIVATE));
  });

/** Archives the state folder and `others` under their absolute paths, and reads the archive back. */
export const backUpState = (
  others: ReadonlyArray<string>,
  output: string | undefined,
): Effect.Effect<string | undefined, ConfigError, Environment> =>
  Effect.gen(function* () {
    const { stateDir, resolvePath } = yield* Environment;
    const name = `${yield* timestamp}-chela-backup.tar.gz`;
    const given = output && resolvePath(process.cwd(), output);
    const isFolder = given && (/[\\/]$/.test(output) || (existsSync(given) && statSync(given).isDirectory()));
    const file = given && !isFolder ? given : join(given || join(stateDir, "backups"), name);

    const state = (existsSync(stateDir) ? readdirSync(stateDir) : []).filter((name) => !NOT_BACKED_UP.includes(name));
    const paths = [...state.map((name) => join(stateDir, name)), ...others].filter(existsSync);
    const real = [...new Set(paths.map(realPath))];
    const roots = real.filter((path) => !real.some((other) => other !== path && isInside(other, path)));
    if (roots.length === 0) return undefined;

    return yield* save(file, async () => {
      const tar = await import("tar");
      const itself = join(realPath(dirname(file)), basename(file));
      await pipeline(
        tar.create({ gzip: true, filter: (path) => path !== itself }, roots),
        createWriteStream(file, PRIVATE),
      );
      await tar.list({ file, strict: true });
    });
  });
