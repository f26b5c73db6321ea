import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type * as Scope from "effect/Scope";
import { type Claim, type Query, StorageError, type Stored } from "../../domain/storage/records.js";
import { canExist, checkName, type EncodedWrite, encodeWrite, storeClosed } from "../../domain/storage/rules.js";
import { Storage, type Store } from "../../services/ports/storage.js";

/** A store whose calls never wait. They throw `StorageError`, and are given only names that are valid Unicode. */
export interface Engine {
  readonly get: (space: string, key: string, now: number) => Stored | undefined;
  readonly list: (space: string, query: Query, now: number) => ReadonlyArray<Stored>;
  readonly count: (space: string, now: number) => number;
  readonly commit: (writes: ReadonlyArray<EncodedWrite>, under: Claim | undefined, now: number) => boolean;
  readonly claim: (claim: Claim) => boolean;
  /** Neither of these throws. */
  readonly release: (claim: Claim) => void;
  readonly close: () => void;
}

type RecordCalls = "get" | "list" | "count" | "commit";

/** An engine's call as an Effect, at the host's time. */
type Attempt = <A>(call: (now: number) => A) => Effect.Effect<A, StorageError>;

/** The port's calls on records. The engine closes with the scope. */
export const recordsOver = (
  engine: Pick<Engine, RecordCalls | "close">,
): Effect.Effect<Pick<Store, RecordCalls>, never, Scope.Scope> =>
  Effect.map(attempting(engine), (attempt) => recordCalls(engine, attempt));

const attempting = (engine: Pick<Engine, "close">): Effect.Effect<Attempt, never, Scope.Scope> =>
  Effect.gen(function* () {
    const clock = yield* Effect.clock;
    let isClosed = false;
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        isClosed = true;
        engine.close();
      }),
    );
    return (call) =>
      Effect.suspend(() => {
        try {
          return isClosed ? Effect.fail(storeClosed()) : Effect.succeed(call(clock.unsafeCurrentTimeMillis()));
        } catch (error) {
          return error instanceof StorageError ? Effect.fail(error) : Effect.die(error);
        }
      });
  });

const recordCalls = (engine: Pick<Engine, RecordCalls>, attempt: Attempt): Pick<Store, RecordCalls> => ({
  get: (space, key) => attempt((now) => (canExist(space, key) ? engine.get(space, key, now) : undefined)),
  list: (space, query = {}) =>
    attempt((now) => (canExist(space, query.keyPrefix) ? engine.list(space, query, now) : [])),
  count: (space) => attempt((now) => (canExist(space) ? engine.count(space, now) : 0)),
  commit: (writes, under) => attempt((now) => engine.commit(writes.map(encodeWrite), under, now)),
});

/** The storage port over an engine, which is made anew for each host. */
export const synchronousStorage = (kind: Store["kind"], makeEngine: () => Engine): Layer.Layer<Storage> =>
  Layer.scoped(
    Storage,
    Effect.gen(function* () {
      const engine = makeEngine();
      const attempt = yield* attempting(engine);
      return {
        ...recordCalls(engine, attempt),
        kind,
        isSynchronous: true,
        claim: (name) =>
          Effect.acquireRelease(
            attempt(() => {
              checkName(name);
              const claim: Claim = { name, token: crypto.randomUUID() };
              return engine.claim(claim) ? claim : undefined;
            }),
            (claim) => (claim ? Effect.ignore(attempt(() => engine.release(claim))) : Effect.void),
          ),
      };
    }),
  );
