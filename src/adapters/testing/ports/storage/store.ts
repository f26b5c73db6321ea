import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as ExecutionStrategy from "effect/ExecutionStrategy";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import { type Claim, type Query, StorageError, type Stored, type Write } from "../../../../domain/storage/records.js";
import { Storage } from "../../../../services/ports/storage.js";
import { type Settle, settle } from "../../../presets/settle.js";
import { type Adapter, build, refusal, same, scoped } from "../cases.js";

/** One host's use of the store. */
export interface StoreUser {
  readonly port: Storage["Type"];
  get(space: string, key: string): Promise<Stored | undefined>;
  list(space: string, query?: Query): Promise<ReadonlyArray<Stored>>;
  count(space: string): Promise<number>;
  commit(writes: ReadonlyArray<Write>, under?: Claim): Promise<boolean>;
  /** The claim's scope outlasts the host, unless it is ended. */
  claim(name: string): Promise<{ readonly claim: Claim | undefined; end(): Promise<void> }>;
  close(): Promise<void>;
}

/** A store that was empty, and its first host. */
export interface Trial {
  readonly store: StoreUser;
  readonly openHost: () => Promise<StoreUser>;
  /** What `Clock` says. It stands still until it is set. */
  readonly time: { now: number };
}

export type Rules = Readonly<Record<string, (trial: Trial) => Promise<void>>>;

/** Years from the real time, so that a store which asks its own clock is found out. It needs more than 32 bits. */
const START_MS = Date.UTC(2100, 0, 1);

/** Its sleeps are real, so that an adapter can wait and try again. */
const clockAt = (time: Trial["time"]): Clock.Clock => {
  const real = Clock.make();
  const nanos = (): bigint => BigInt(time.now) * 1_000_000n;
  return {
    [Clock.ClockTypeId]: Clock.ClockTypeId,
    unsafeCurrentTimeMillis: () => time.now,
    currentTimeMillis: Effect.sync(() => time.now),
    unsafeCurrentTimeNanos: nanos,
    currentTimeNanos: Effect.sync(nanos),
    sleep: (duration) => real.sleep(duration),
  };
};

export const onEmptyStore = async (
  emptyStore: () => Adapter<Storage>,
  use: (trial: Trial) => Promise<void>,
): Promise<void> => {
  const layer = await emptyStore();
  const time = { now: START_MS };
  const clock = clockAt(time);
  const run: Settle = (effect) => settle(Effect.withClock(effect, clock));
  return scoped(async (whole) => {
    const part = () => run(Scope.fork(whole, ExecutionStrategy.sequential));
    const openHost = async (): Promise<StoreUser> => {
      const scope = await part();
      const port = await run(build(Storage, layer, scope));
      return {
        port,
        get: (space, key) => run(port.get(space, key)),
        list: (space, query) => run(port.list(space, query)),
        count: (space) => run(port.count(space)),
        commit: (writes, under) => run(port.commit(writes, under)),
        claim: async (name) => {
          const own = await part();
          return { claim: await run(Scope.extend(port.claim(name), own)), end: () => run(Scope.close(own, Exit.void)) };
        },
        close: () => run(Scope.close(scope, Exit.void)),
      };
    };
    await use({ store: await openHost(), openHost, time });
  }, clock);
};

export const put = (key: string, value: unknown = key, more: object = {}): Write => ({
  op: "put",
  space: "s",
  key,
  value,
  ...more,
});

export const keysOf = (records: ReadonlyArray<Stored>): string[] => records.map(({ key }) => key);

export const refused = async (what: string, call: Promise<unknown>, code: string): Promise<void> =>
  same(`The error's code for ${what.toLowerCase()}`, (await refusal(what, call, StorageError)).code, code);
