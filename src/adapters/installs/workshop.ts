import * as Effect from "effect/Effect";
import { InstallError } from "../../domain/installs/errors.js";
import { messageOf } from "../../domain/text.js";
import type { Environment } from "../../services/ports/environment.js";
import type { Progress } from "../../services/ports/package-store.js";
import type { Processes } from "../../services/ports/processes.js";

/** What each step of an install works with. */
export interface Workshop {
  readonly environment: Environment["Type"];
  readonly processes: Processes["Type"];
  readonly progress: Progress;
}

export const diskFailure = (error: unknown): InstallError =>
  error instanceof InstallError
    ? error
    : new InstallError({
        code: "install_write_failed",
        message: `Nothing was changed: ${messageOf(error)}.`,
        fix: "Check the free space, and the permissions of the path that is named.",
      });

/** Work on files, which may throw an `InstallError`. It is never cut short, so nothing writes to a folder being removed. */
export const onDisk = <A>(work: () => A | Promise<A>): Effect.Effect<A, InstallError> =>
  Effect.uninterruptible(Effect.tryPromise({ try: async () => work(), catch: diskFailure }));
