import * as fc from "effect/FastCheck";
import type { Query, Stored, Write } from "../../../../domain/storage/records.js";
import { Breach, describeFailure, same, show } from "../cases.js";
import { ODD_KEYS, select } from "./model.js";
import type { Trial } from "./store.js";

/** Shrinking ends here, with the smallest history so far, so that a slow store's failure comes before a runner gives up. */
const SHRINK_MS = 3_000;

const maybe = <A>(arbitrary: fc.Arbitrary<A>) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const space = fc.constantFrom("s", "s\0t");
const key = fc.constantFrom(...ODD_KEYS);
const rank = fc.constantFrom(0, -1, 1, 2, Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER);
/** Which of the key's revisions a write names. */
const condition = fc.constantFrom<"latest" | "first" | "absent" | undefined>(
  undefined,
  undefined,
  undefined,
  "latest",
  "latest",
  "first",
  "absent",
);
const value = fc.jsonValue({ maxDepth: 2 }).map((json): unknown => JSON.parse(JSON.stringify(json)));
const ttl = maybe(fc.integer({ min: 1, max: 20 }));
const anyWrite = fc.oneof(
  {
    weight: 12,
    arbitrary: fc.record({ op: fc.constant("put" as const), space, key, condition, value, rank: maybe(rank), ttl }),
  },
  { weight: 3, arbitrary: fc.record({ op: fc.constant("delete" as const), space, key, condition }) },
  { weight: 1, arbitrary: fc.record({ op: fc.constant("clear" as const), space }) },
);
const query: fc.Arbitrary<Query> = fc.record({
  orderBy: maybe(fc.constantFrom("key", "rank")),
  descending: maybe(fc.boolean()),
  keyPrefix: maybe(key),
  fromKey: maybe(key),
  beforeKey: maybe(key),
  minRank: maybe(rank),
  maxRank: maybe(rank),
  offset: maybe(fc.nat(2)),
  limit: maybe(fc.nat(4)),
});
/** One host commits, time passes, and the other host reads. */
const anyStep = fc.record({
  host: fc.nat(1),
  writes: fc.array(anyWrite, { maxLength: 4 }),
  wait: fc.nat(4),
  space,
  key,
  query,
});

type Step = typeof anyStep extends fc.Arbitrary<infer Made> ? Made : never;

/** The store chooses a revision, so it is unknown until the record has been read. */
type Expected = Omit<Stored, "revision"> & { readonly space: string; revision?: number };

const compact = (data: unknown): string => JSON.stringify(data);

/** Each call is added to `told` before it is made. */
const replay = async (steps: ReadonlyArray<Step>, { store, openHost, time }: Trial, told: string[]): Promise<void> => {
  const second = await openHost();
  const revisions = new Map<string, number[]>();
  const seenAt = (at: { space: string; key: string }): number[] => revisions.get(compact([at.space, at.key])) ?? [];
  const isAt = (write: Write) => (record: Expected) =>
    record.space === write.space && (write.op === "clear" || record.key === write.key);
  const toWrite = (planned: Step["writes"][number]): Write => {
    if (planned.op === "clear") return planned;
    const { op, space, key, condition } = planned;
    const ifRevision =
      condition && { latest: seenAt(planned).at(-1), first: seenAt(planned)[0], absent: null }[condition];
    if (op === "delete") return { op, space, key, ifRevision };
    const { value, rank, ttl } = planned;
    return { op, space, key, ifRevision, value, rank, expiresAtMs: ttl && time.now + ttl };
  };
  let model: Expected[] = [];

  for (const step of steps) {
    const [writer, reader] = step.host === 0 ? [store, second] : [second, store];
    const writes = step.writes.map(toWrite);
    const holds = writes.every(
      (write) =>
        write.op === "clear" ||
        write.ifRevision === undefined ||
        write.ifRevision === (model.find(isAt(write))?.revision ?? null),
    );
    told.push(`at ${time.now}, host ${step.host + 1} commits ${compact(writes)}`);
    same("The answer to the commit", await writer.commit(writes), holds);
    for (const write of holds ? writes : []) {
      model = model.filter((record) => !isAt(write)(record));
      if (write.op !== "put") continue;
      const { space, key, value, rank = 0, expiresAtMs } = write;
      model.push({ space, key, value, rank, expiresAtMs });
    }
    for (const record of model.filter(({ revision }) => revision === undefined)) {
      const revision = (await reader.get(record.space, record.key))?.revision;
      if (revision === undefined) throw new Breach(`The other host does not find ${show(record.key)}.`);
      if (seenAt(record).includes(revision))
        throw new Breach(`${show(record.key)} has the revision ${revision} again.`);
      record.revision = revision;
      revisions.set(compact([record.space, record.key]), [...seenAt(record), revision]);
    }

    time.now += step.wait;
    model = model.filter(({ expiresAtMs = Infinity }) => expiresAtMs > time.now);
    const records = model.filter(({ space }) => space === step.space).map(({ space: _, ...record }) => record);
    const asking = (call: string, ...args: unknown[]): string =>
      `At ${time.now}, the other host's ${call}(${[step.space, ...args].map(compact).join(", ")})`;
    const found = records.find(({ key }) => key === step.key);
    same(asking("get", step.key), await reader.get(step.space, step.key), found);
    same(asking("list"), await reader.list(step.space), select(records, {}));
    same(asking("list", step.query), await reader.list(step.space, step.query), select(records, step.query));
    same(asking("count"), await reader.count(step.space), records.length);
  }
};

/** `withTrial` gives an empty store for each history. */
export const checkHistories = async (
  withTrial: (use: (trial: Trial) => Promise<void>) => Promise<void>,
  seed: number,
  numRuns: number,
): Promise<void> => {
  let shrinkUntil = Infinity;
  const agrees = async (steps: ReadonlyArray<Step>): Promise<void> => {
    if (performance.now() > shrinkUntil) return;
    const told: string[] = [];
    await withTrial((trial) => replay(steps, trial, told)).catch((cause: unknown) => {
      shrinkUntil = Math.min(shrinkUntil, performance.now() + SHRINK_MS);
      throw new Breach([describeFailure(cause), "History:", ...told.map((line) => `  ${line}`)].join("\n"), { cause });
    });
  };
  const histories = fc.array(anyStep, { maxLength: 40, size: "max" });
  const { failed, errorInstance } = await fc.check(fc.asyncProperty(histories, agrees), { seed, numRuns });
  if (failed) throw new Breach(`${describeFailure(errorInstance)}\nSeed: ${seed}`, { cause: errorInstance });
};
