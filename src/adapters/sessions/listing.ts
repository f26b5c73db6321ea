import * as Effect from "effect/Effect";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { Query } from "../../domain/storage/records.js";

export interface Listing {
  readonly limit?: number | undefined;
  readonly offset?: number | undefined;
  readonly agentId?: string | undefined;
  readonly label?: string | undefined;
  readonly spawnedBy?: string | undefined;
  /** Part of the key, the label or the id, in any case. */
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

const matches = ({ agentId, label, spawnedBy, search }: Listing, entry: SessionEntry): boolean =>
  (!agentId || entry.agentId === agentId.trim().toLowerCase()) &&
  (!label || entry.label === label.trim()) &&
  (!spawnedBy || entry.spawnedBy === spawnedBy) &&
  (!search ||
    [entry.sessionKey, entry.label, entry.sessionId].some((text) =>
      text?.toLowerCase().includes(search.trim().toLowerCase()),
    ));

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
  return Effect.map(source.list(activeMinutes ? { minRank: now - activeMinutes * 60_000 } : {}), (all) => {
    const found = all.filter((entry) => matches(listing, entry));
    return page(found.slice(offset, offset + limit), found.length);
  });
};
