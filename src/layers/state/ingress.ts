import * as Effect from "effect/Effect";
import type {
  ChannelIngressQueueRecord,
  EnqueueResult,
  IngressEvents,
  IngressOperations,
  IngressQueueOptions,
} from "../../domain/contract/ingress-queue.js";
import { laneOf } from "../../domain/messaging/lanes.js";
import { checkKey, checkValue, checkWhole, StateRefusal, spaceOf } from "../../domain/storage/plugin-state.js";
import type { Query, StorageError, Stored, Write } from "../../domain/storage/records.js";
import { type Ground, type Operations, type Plan, settle, unchanged } from "./operations.js";

type State = keyof IngressEvents;
type Row<In extends State = State> = { [S in In]: Stored<IngressEvents[S]> & { readonly state: S } }[In];
type Target = string | { id: string; claim?: { token: string } };

const STATES = ["pending", "claimed", "completed", "failed"] as const;
const OPEN = ["pending", "claimed"] as const;
const PAGE = 100;
const MAX_ERROR_CHARS = 2000;
/** A rank is the time of receipt and then a count, so that the events of one millisecond keep their order. */
const RANKS_PER_MS = 1000;
const MAX_TIME = Math.floor(Number.MAX_SAFE_INTEGER / RANKS_PER_MS) - 1;

const idOf = (target: Target): string => checkKey(typeof target === "string" ? target : target?.id);

const unclaimed = ({ value }: Row<"pending" | "claimed">): ChannelIngressQueueRecord => {
  const { claim: _claim, ...record } = { claim: undefined, ...value };
  return record;
};

/** Each state is a space of its own, so a poll reads only what is waiting. An event moves in one commit. */
export const ingressOperations = (ground: Ground, options: IngressQueueOptions): Operations<IngressOperations> => {
  const { storage, pluginId: channelId } = ground;
  const { link } = storage;
  const { now = ground.now } = options;
  const accountId = checkKey(options.accountId || "default");
  const named = (id: string) => ({ id, channelId, accountId, queueName: JSON.stringify([channelId, accountId]) });
  const space = (state: State): string => spaceOf(`ingress-${state}`, channelId, encodeURIComponent(accountId));

  const list = <In extends State>(state: In, query: Query = {}) =>
    Effect.map(storage.list(space(state), { orderBy: "rank", ...query }), (all) =>
      all.map((stored) => ({ ...stored, state }) as Row<In>),
    );
  const values = <In extends State>(state: In, given: { limit?: number | "all"; orderBy?: string }) => {
    const limit = given.limit === "all" ? undefined : checkWhole("limit", given.limit ?? PAGE);
    const rows = list(state, { limit, orderBy: given.orderBy === "id" ? "key" : "rank" });
    return Effect.map(rows, (all) => all.map((row) => (row as Stored).value as IngressEvents[In]));
  };

  /** With a claim, only the event that is still held under its token. */
  const find = <In extends State>(target: Target, states: ReadonlyArray<In>) =>
    Effect.gen(function* () {
      const token = typeof target === "string" ? undefined : target?.claim?.token;
      for (const state of states) {
        const stored = yield* storage.get(space(state), idOf(target));
        const row = stored && ({ ...stored, state } as Row);
        if (row && (token === undefined || (row.state === "claimed" && row.value.claim.token === token)))
          return row as Row<In>;
      }
      return undefined;
    });

  const commit = <A>(plan: Effect.Effect<Plan<A>, StorageError>) => {
    if (options.access === "read-only") throw new StateRefusal("This queue was opened read-only.");
    return settle(storage, plan);
  };
  const remove = ({ state, key, revision }: Row): Write => ({
    op: "delete",
    space: space(state),
    key,
    ifRevision: revision,
  });
  const put = <To extends State>(state: To, value: IngressEvents[To], rank: number): Write => ({
    op: "put",
    space: space(state),
    key: value.id,
    value,
    rank,
  });
  const move = <To extends State>(row: Row, to: To, value: IngressEvents[To]) => [
    remove(row),
    put(to, value, row.rank),
  ];
  /** An event may move between the reads of `find`, so a miss counts only if these hold. */
  const absent = (target: Target, states: ReadonlyArray<State>): Write[] =>
    typeof target !== "string" && target.claim?.token !== undefined
      ? []
      : states.map((state) => ({ op: "delete", space: space(state), key: idOf(target), ifRevision: null }));
  /** The writes for an event that has no record, which hold only while it has none. */
  const create = <To extends State>(to: To, value: IngressEvents[To], rank: number): Write[] => [
    ...absent(value.id, STATES),
    put(to, value, rank),
  ];
  /** Whether the event was in one of `states`, and so was changed. */
  const change = <In extends State>(target: Target, states: ReadonlyArray<In>, writesFor: (row: Row<In>) => Write[]) =>
    commit(
      Effect.map(find(target, states), (row) => ({
        writes: row ? writesFor(row) : absent(target, states),
        result: !!row,
      })),
    );

  const rankAt = Effect.fnUntraced(function* (time: number) {
    const first = checkWhole("The time of receipt", Math.trunc(time), 0, MAX_TIME) * RANKS_PER_MS;
    const last = first + RANKS_PER_MS - 1;
    const query = { minRank: first, maxRank: last, descending: true, limit: 1 };
    const taken = (yield* Effect.all(OPEN.map((state) => list(state, query)))).flat();
    return Math.min(last, Math.max(first, ...taken.map(({ rank }) => rank + 1)));
  });

  const take = (row: Row<"pending"> | undefined, ownerId = "unknown", laneKey = row?.value.laneKey) => {
    if (!row) return unchanged(null);
    const claim = { token: crypto.randomUUID(), ownerId, claimedAt: now(), ...(link && { replica: link.id() }) };
    const result = { ...row.value, laneKey, updatedAt: claim.claimedAt, claim };
    return { writes: move(row, "claimed", result), result };
  };

  const putBack = (row: Row<"pending" | "claimed">, at: number, counts: boolean, lastError?: string): Write[] =>
    move(row, "pending", {
      ...unclaimed(row),
      updatedAt: at,
      ...(counts && { attempts: row.value.attempts + 1, lastAttemptAt: at }),
      ...(lastError !== undefined && { lastError: String(lastError).slice(0, MAX_ERROR_CHARS) }),
    });

  /** The lease of a replica that has left need not run out. */
  const hasLeft = (replica?: string): boolean =>
    replica !== undefined && link?.isUp() === true && replica !== link.id() && !link.others().includes(replica);

  const recoverStaleClaims: Operations<IngressOperations>["recoverStaleClaims"] = Effect.fnUntraced(function* ({
    staleMs = 0,
    now: at = now(),
    shouldRecover = () => true,
  } = {}) {
    const isStale = ({ value: { claim } }: Row<"claimed">): boolean =>
      claim.claimedAt <= at - staleMs || hasLeft(claim.replica);
    let recovered = 0;
    for (const { value } of (yield* list("claimed")).filter(isStale)) {
      if (!(yield* Effect.promise(async () => shouldRecover(value)))) continue;
      // Its owner may have renewed it meanwhile.
      const plan = Effect.map(find(value, ["claimed"]), (row) =>
        row && isStale(row) ? { writes: putBack(row, at, true), result: 1 } : unchanged(0),
      );
      recovered += yield* commit(plan);
    }
    return recovered;
  });

  return {
    enqueue: (given, payload, { metadata, receivedAt = now(), laneKey } = {}) => {
      const record: ChannelIngressQueueRecord = {
        ...named(checkKey(given)),
        payload: checkValue(payload),
        ...(metadata !== undefined && { metadata: checkValue(metadata) }),
        ...(laneKey !== undefined && { laneKey }),
        ...{ receivedAt, updatedAt: now(), attempts: 0 },
      };
      return commit<EnqueueResult>(
        Effect.gen(function* () {
          const row = yield* find(record.id, STATES);
          if (row) return unchanged({ kind: row.state, duplicate: true, record: row.value } as EnqueueResult);
          const writes = create("pending", record, yield* rankAt(receivedAt));
          return { writes, result: { kind: "accepted", duplicate: false, record } };
        }),
      );
    },
    listPending: (query = {}) => values("pending", query),
    listClaims: () => values("claimed", { limit: "all" }),
    listFailed: (query = {}) => values("failed", query),
    claim: (id, { ownerId } = {}) => commit(Effect.map(find(id, ["pending"]), (row) => take(row, ownerId))),
    claimNext: (query = {}) => {
      const { staleMs, scanLimit = PAGE } = query;
      const blocked = new Set<string | undefined>(query.blockedLaneKeys);
      const candidates = query.candidateIds && new Set(query.candidateIds);
      const plan = Effect.gen(function* () {
        if (staleMs !== undefined) yield* recoverStaleClaims({ staleMs });
        // On both sides of the list, so that an event which is claimed or given back meanwhile still holds its lane.
        const before = candidates ? yield* list("claimed") : [];
        const waiting = yield* list("pending", { orderBy: query.orderBy === "id" ? "key" : "rank" });
        const claimed = candidates
          ? [...before, ...(yield* list("claimed"))].filter(({ key }) => candidates.has(key))
          : [];
        const held = new Set([...blocked, ...claimed.flatMap(({ value }) => laneOf(value, query) ?? [])]);
        // Rows that are plainly in a blocked lane do not use up the scan.
        const scanned = waiting
          .filter(({ key }) => candidates?.has(key) ?? true)
          .filter(({ value }) => query.deriveLaneKey || !held.has(value.laneKey));
        const row = scanned.slice(0, scanLimit).find(({ value }) => !held.has(laneOf(value, query)));
        return take(row, query.ownerId, row && laneOf(row.value, query));
      });
      return commit(plan);
    },
    refreshClaim: (claim, { refreshedAt: at = now() } = {}) =>
      change(claim, ["claimed"], (row) =>
        move(row, "claimed", { ...row.value, updatedAt: at, claim: { ...row.value.claim, claimedAt: at } }),
      ),
    complete: (target, { metadata, completedAt = now() } = {}) => {
      const kept = metadata !== undefined && { metadata: checkValue(metadata) };
      const done = { ...named(idOf(target)), completedAt, ...kept };
      const plan = Effect.map(find(target, STATES), (row) => {
        if (row?.state === "pending" || row?.state === "claimed")
          return { writes: move(row, "completed", done), result: true };
        // An id may be marked as seen without ever having been queued.
        if (row || typeof target !== "string") return unchanged(false);
        return { writes: create("completed", done, 0), result: true };
      });
      return commit(plan);
    },
    release: (target, { lastError, releasedAt = now(), recordAttempt = true } = {}) =>
      change(target, OPEN, (row) => putBack(row, releasedAt, recordAttempt, lastError)),
    fail: (target, { reason, message, failedAt = now() }) =>
      change(target, OPEN, (row) => {
        const why = { reason, message: message?.slice(0, MAX_ERROR_CHARS), lastError: undefined };
        return move(row, "failed", { ...unclaimed(row), ...why, updatedAt: failedAt, failedAt });
      }),
    resubmit: (id, { resubmittedAt: at = now() } = {}) =>
      commit<ReturnType<IngressOperations["resubmit"]>>(
        Effect.gen(function* () {
          const row = yield* find(id, STATES);
          if (!row) return { writes: absent(id, STATES), result: { kind: "not-found" } };
          if (row.state === "completed") return unchanged({ kind: "completed", record: row.value });
          if (row.state !== "failed") return unchanged({ kind: "active", status: row.state });
          const { payload, metadata, laneKey } = row.value;
          const record = { ...named(row.key), payload, metadata, laneKey, receivedAt: at, updatedAt: at, attempts: 0 };
          const writes = [remove(row), put("pending", record, yield* rankAt(at))];
          return { writes, result: { kind: "resubmitted", record, previous: row.value } };
        }),
      ),
    delete: (target) => change(target, STATES, (row) => [remove(row)]),
    recoverStaleClaims,
    prune: (limits = {}) => {
      const at = limits.now ?? now();
      const protectedIds = new Set(limits.protectIds);
      const changedAt = (row: Row): number => (row.state === "completed" ? row.value.completedAt : row.value.updatedAt);
      const surplus = (["pending", "completed", "failed"] as const).map((state) => {
        const { [`${state}TtlMs` as const]: ttlMs = Infinity, [`${state}MaxEntries` as const]: most = Infinity } =
          limits;
        if (ttlMs === Infinity && most === Infinity) return Effect.succeed([]);
        return Effect.map(list(state, { descending: true }), (rows) =>
          rows
            .sort((a, b) => changedAt(b) - changedAt(a))
            .filter((row, place) => !protectedIds.has(row.key) && (place >= most || changedAt(row) < at - ttlMs)),
        );
      });
      return commit(
        Effect.map(Effect.all(surplus), (all) => ({ writes: all.flat().map(remove), result: all.flat().length })),
      );
    },
  };
};
