import { promises, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as ExecutionStrategy from "effect/ExecutionStrategy";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import { foldersIn, INSTALL_FOLDER, noRecords } from "../../domain/installs/records.js";
import { ModuleLoader } from "../../services/ports/module-loader.js";
import { claimedSubjects, makeClaim } from "./claims.js";
import { claimsDir, installsDir, recordsFile } from "./layout.js";
import { readRecordsFile } from "./records-file.js";

/** An install's folder stays for as long as the records name it or a process has a claim on it. */

/** Long, since a machine may sleep, and waiting costs only disk space. */
const FOLDER_TERM_MS = 7 * 24 * 60 * 60_000;

/**
 * Needs no lock. A folder is claimed before it is made, and recorded before that claim ends; reading folders, claims and
 * records in this order therefore misses none that is needed. What cannot be removed is left for the next time.
 */
export const sweep = (stateDir: string): Effect.Effect<void> =>
  Effect.ignore(
    Effect.tryPromise(async () => {
      const dir = installsDir(stateDir);
      const folders = readdirSync(dir).filter((name) => INSTALL_FOLDER.test(name));
      const claimed = claimedSubjects(claimsDir(stateDir));
      const file = Either.getOrThrow(readRecordsFile(stateDir));
      const needed = new Set([...claimed, ...foldersIn(file), ...foldersIn(file.pending ?? noRecords)]);
      const unneeded = folders.filter((name) => !needed.has(name));
      await Promise.allSettled(
        unneeded.map((name) => promises.rm(join(dir, name), { recursive: true, maxRetries: 3 })),
      );
    }),
  );

/** Cheap enough for every command's exit. Folders have random names, so the text alone tells. */
const isRecorded = (stateDir: string, folder: string): boolean =>
  Either.getOrElse(
    Either.try(() => readFileSync(recordsFile(stateDir), "utf8").includes(folder)),
    () => false,
  );

/** The last to let go of a folder that is not recorded removes it. */
export const holdFolder = (stateDir: string, folder: string): Effect.Effect<unknown, unknown, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.try({ try: () => makeClaim(claimsDir(stateDir), folder, FOLDER_TERM_MS), catch: (error) => error }),
    (claim) =>
      Effect.suspend(() => {
        claim.release();
        return isRecorded(stateDir, folder) ? Effect.void : sweep(stateDir);
      }),
  );

/** Does nothing for a plugin that lies elsewhere, or in a state folder that is read-only. */
const holdInstall = (stateDir: string, rootDir: string): Effect.Effect<void, never, Scope.Scope> => {
  const folder = dirname(rootDir);
  return INSTALL_FOLDER.test(basename(folder)) && dirname(folder) === installsDir(stateDir)
    ? Effect.ignore(holdFolder(stateDir, basename(folder)))
    : Effect.void;
};

/** Each call names all the plugins' folders to hold from then on. One that is named again is never let go in between. */
export const makeHolder = (
  stateDir: string,
): Effect.Effect<(rootDirs: ReadonlyArray<string>) => Effect.Effect<void>, never, Scope.Scope> =>
  Effect.zipWith(Effect.scope, Effect.makeSemaphore(1), (parent, turns) => {
    const held = new Map<string, Scope.CloseableScope>();
    return (rootDirs) =>
      Effect.gen(function* () {
        for (const rootDir of rootDirs) {
          if (held.has(rootDir)) continue;
          const scope = yield* Scope.fork(parent, ExecutionStrategy.sequential);
          held.set(rootDir, scope);
          yield* Scope.extend(holdInstall(stateDir, rootDir), scope);
        }
        for (const [rootDir, scope] of held) {
          if (rootDirs.includes(rootDir)) continue;
          held.delete(rootDir);
          yield* Scope.close(scope, Exit.void);
        }
      }).pipe(Effect.uninterruptible, turns.withPermits(1));
  });

/** A generation may import a file at any time, so its folder outlasts an update or an uninstall until it has ended. */
export const holdingInstalls = <R>(
  loader: Layer.Layer<ModuleLoader, never, R>,
  stateDir: string,
): Layer.Layer<ModuleLoader, never, R> =>
  Layer.map(loader, (context) => {
    const inner = Context.get(context, ModuleLoader);
    return Context.make(ModuleLoader, {
      ...inner,
      open: (options) => Effect.zipRight(holdInstall(stateDir, options.rootDir), inner.open(options)),
    });
  });
