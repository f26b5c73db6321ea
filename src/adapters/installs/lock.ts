import * as Effect from "effect/Effect";
import * as Random from "effect/Random";
import type * as Scope from "effect/Scope";
import { InstallError } from "../../domain/installs/errors.js";
import { type Claim, claimedSubjects, makeClaim } from "./claims.js";
import { claimsDir } from "./layout.js";
import { onDisk, type Workshop } from "./workshop.js";

const LOCK = "lock";
const TERM_MS = 30_000;
const MAX_WAIT_MINUTES = 5;

/** Whoever makes a claim and then sees no other has the lock. Two who see each other both step back. */
const tryLock = (dir: string): Claim | undefined => {
  const claim = makeClaim(dir, LOCK, TERM_MS);
  if (claimedSubjects(dir).filter((subject) => subject === LOCK).length === 1) return claim;
  claim.release();
  return undefined;
};

/** A holder that is stopped for longer than the term loses the lock, so it must see that it `stands` before it writes. */
export const lockStore = ({ environment, progress }: Workshop): Effect.Effect<Claim, InstallError, Scope.Scope> =>
  Effect.gen(function* () {
    for (let tries = 0; ; tries++) {
      const claim = yield* Effect.tap(
        onDisk(() => tryLock(claimsDir(environment.stateDir))),
        (claim) => claim && Effect.addFinalizer(() => Effect.sync(claim.release)),
      ).pipe(Effect.uninterruptible);
      if (claim) return claim;
      if (tries === 0) progress("Waiting for another command that is changing plugins");
      yield* Effect.sleep(yield* Random.nextIntBetween(50, 250));
    }
  }).pipe(
    Effect.timeoutFail({
      duration: `${MAX_WAIT_MINUTES} minutes`,
      onTimeout: () =>
        new InstallError({
          code: "install_busy",
          message: `Another command has been changing plugins for over ${MAX_WAIT_MINUTES} minutes.`,
          fix: "Let it end, or stop it, and try again.",
        }),
    }),
  );
