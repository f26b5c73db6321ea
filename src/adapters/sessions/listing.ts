import { setImmediate as nextTurn } from "node:timers/promises";
import * as Effect from "effect/Effect";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { Query } from "../../domain/storage/records.js";

interface Listing {
  readonly limit?: number | undefined;
  readonly offset?: number | undefined;
  readonly agentId?: string | undefined;
  readonly label?: string | undefined;
  readonly spawnedBy?: string | undefined;
  /** Part of the key, the label, the name or the id, in any case. */
  readonly search?: string | undefined;
  readonly activeMinutes?: number | undefined;
}

export interface Page {
  readonly entries: ReadonlyArray<SessionEntry>;
  readonly totalCount: number;
  readonly limitApplied: number;
  readonly nextOffset: number | null;
  readonly hasMore: boolean;
}

interface Source<E> {
  readonly list: (query?: Query) => Effect.Effect<ReadonlyArray<SessionEntry>, E>;
  readonly count: Effect.Effect<number, E>;
}

const DEFAULT_LIMIT = 100;

/** How many entries a filter reads before other calls get their turn. */
const SLICE = 250;

const matches = ({ agentId, label, spawnedBy, search }: Listing, entry: SessionEntry): boolean =>
  (!agentId || entry.agentId === agentId.trim().toLowerCase()) &&
  (!label || entry.label === label.trim()) &&
  (!spawnedBy || entry.spawnedBy === spawnedBy) &&
  (!search ||
    [entry.sessionKey, entry.label, entry.displayName, entry.sessionId].some((text) =>
      text?.toLowerCase().includes(search.trim().toLowerCase()),
    ));

/** It goes by key, which no write changes, so a session that is updated meanwhile is neither missed nor met twice. */
const matching = <E>(source: Source<E>, listing: Listing, now: number): Effect.Effect<SessionEntry[], E> =>
  Effect.gen(function* () {
    const { activeMinutes } = listing;
    const found: SessionEntry[] = [];
    let query: Query = {
      orderBy: "key",
      descending: true,
      limit: SLICE,
      ...(activeMinutes && { minRank: now - activeMinutes * 60_000 }),
    };
    while (true) {
      const slice = yield* source.list(query);
      found.push(...slice.filter((entry) => matches(listing, entry)));
      const last = slice[SLICE - 1];
      if (!last) return found.sort((a, b) => b.updatedAt - a.updatedAt);
      query = { ...query, beforeKey: last.sessionKey };
      yield* Effect.promise(() => nextTurn());
    }
  });

/** The most recently updated first. With no filter it reads only the page. */
export const pageOf = <E>(source: Source<E>, listing: Listing, now: number): Effect.Effect<Page, E> => {
  const { limit = DEFAULT_LIMIT, offset = 0, agentId, label, spawnedBy, search, activeMinutes } = listing;
  const page = (entries: ReadonlyArray<SessionEntry>, totalCount: number): Page => {
    const hasMore = offset + limit < totalCount;
    return { entries, totalCount, limitApplied: limit, nextOffset: hasMore ? offset + limit : null, hasMore };
  };
  if (![agentId, label, spawnedBy, search, activeMinutes].some(Boolean)) {
    return Effect.zipWith(source.list({ offset, limit }), source.count, page);
  }
  return Effect.map(matching(source, listing, now), (found) => page(found.slice(offset, offset + limit), found.length));
};
