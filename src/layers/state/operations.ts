import * as Effect from "effect/Effect";
import { type Family, StateRefusal, stateError } from "../../domain/storage/plugin-state.js";
import type { StorageError, Write } from "../../domain/storage/records.js";
import type { Storage } from "../../services/ports/storage.js";
import { plainError } from "../bridge/plugin-call.js";

/** What one plugin's stores stand on. */
export interface Ground {
  readonly storage: Storage["Type"];
  readonly pluginId: string;
  readonly now: () => number;
}

/** A store's methods as effects. A `StateRefusal`, or what a plugin's callback throws, is a defect of theirs. */
export type Operations<Store> = {
  readonly [Name in keyof Store]: Store[Name] extends (...args: infer Args) => infer A
    ? (...args: Args) => Effect.Effect<A, StorageError>
    : never;
};

export interface Plan<A> {
  readonly writes: ReadonlyArray<Write>;
  readonly result: A;
}

export const unchanged = <A>(result: A): Plan<A> => ({ writes: [], result });

/** Plans again until the plan's conditions hold at its commit. */
export const settle = <A>(
  storage: Storage["Type"],
  plan: Effect.Effect<Plan<A>, StorageError>,
  beforeCommit?: () => void,
): Effect.Effect<A, StorageError> =>
  Effect.gen(function* () {
    while (true) {
      const { writes, result } = yield* plan;
      beforeCommit?.();
      if (writes.length === 0 || (yield* storage.commit(writes))) return result;
    }
  });

const READS = ["lookup", "entries", "count", "listPending", "listClaims", "listFailed"];

/** The methods that errors name by another's name. */
const OPERATION_OF: Readonly<Record<string, string>> = {
  registerIfAbsent: "register",
  update: "register",
  compareAndApply: "register",
  moveEntriesFrom: "register",
  lookupMany: "lookup",
  observe: "lookup",
  entriesInKeyRange: "entries",
  deleteIf: "delete",
  deleteIfEqual: "delete",
  deleteExpired: "sweep",
  deleteExpiredKey: "sweep",
};

const translated = (family: Family, operation: string, thrown: unknown): unknown =>
  thrown instanceof StateRefusal ? stateError(family, thrown.kind, thrown.message, { operation }) : thrown;

/** Runs the checks of a store's options. */
export const opening = <A>(family: Family, open: () => A): A => {
  try {
    return open();
  } catch (thrown) {
    throw translated(family, "open", thrown);
  }
};

/** The store that a plugin holds. Whether its methods give promises is up to `run`. */
export const expose = <Store>(
  family: Family,
  operations: object,
  run: (work: Effect.Effect<unknown>) => unknown,
): Store => {
  const methods = Object.entries(operations).map(([name, method]) => {
    const operation = OPERATION_OF[name] ?? name;
    const failed = (error: StorageError): Error => {
      const kind =
        error.code === "storage_damaged" ? "CORRUPT" : READS.includes(operation) ? "READ_FAILED" : "WRITE_FAILED";
      return stateError(family, kind, error.message, { operation, cause: plainError(error) });
    };
    const call = (...args: unknown[]): unknown =>
      Effect.suspend((): Effect.Effect<unknown, StorageError> => method(...args)).pipe(
        Effect.catchAllDefect((thrown) => Effect.die(translated(family, operation, thrown))),
        Effect.orDieWith(failed),
        run,
      );
    return [name, call];
  });
  return Object.fromEntries(methods);
};
