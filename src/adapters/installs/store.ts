import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type * as Scope from "effect/Scope";
import { InstallError } from "../../domain/installs/errors.js";
import type { Records, RecordsFile } from "../../domain/installs/records.js";
import type { OpenStore } from "../../services/ports/package-store.js";
import { realPath } from "../config/includes.js";
import { installsDir } from "./layout.js";
import { lockStore } from "./lock.js";
import { addDependencies, findRelease } from "./npm.js";
import { runPolicy } from "./policy-command.js";
import { digestOf, readRecordsFile, recordsInForce, writeRecordsFile } from "./records-file.js";
import { sweep } from "./retention.js";
import { staging } from "./stage.js";
import { onDisk, type Workshop } from "./workshop.js";

export const openStore = (workshop: Workshop): Effect.Effect<OpenStore, InstallError, Scope.Scope> =>
  Effect.gen(function* () {
    const { stateDir } = workshop.environment;
    const lock = yield* lockStore(workshop);
    const file = yield* Either.mapLeft(readRecordsFile(stateDir), InstallError.from);
    const records = recordsInForce(file);

    const write = (next: Records, pending?: RecordsFile["pending"]): Effect.Effect<void, InstallError> =>
      onDisk(() => {
        if (lock.stands()) return writeRecordsFile(stateDir, next, pending);
        const message = "This command was held up for so long that another took its turn.";
        throw new InstallError({ code: "install_busy", message, fix: "Run it again." });
      });

    // A command was killed between its two files. What it came to is written down before the config can change again.
    if (file.pending) yield* write(records);
    yield* Effect.addFinalizer(() => sweep(stateDir));

    return {
      records,
      pathOf: (folder) => join(installsDir(stateDir), folder),
      realPath,
      ...staging(workshop),
      findRelease: (spec) => findRelease(workshop, spec),
      addDependencies: (folder) => addDependencies(workshop, folder),
      runPolicy: (command, request) => runPolicy(workshop, command, request),
      commit: (next, config) =>
        Effect.gen(function* () {
          if (!config) return yield* write(next);
          const configDigest = yield* onDisk(() => digestOf(config.file));
          yield* write(records, { ...next, configFile: config.file, configDigest });
          yield* Effect.onError(config.write, () => Effect.ignore(write(records)));
          // The change counts by now, so a failure to tidy up is not the change's.
          yield* Effect.ignore(write(next));
        }).pipe(Effect.uninterruptible),
    };
  });
