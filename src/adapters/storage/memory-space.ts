import type { Query, Stored } from "../../domain/storage/records.js";
import { windowOf } from "../../domain/storage/rules.js";

/** The value is JSON text, so that nothing is shared with a caller. */
type Row = Stored<string>;

/** The order of UTF-8 bytes, which is that of code points. JavaScript's own puts U+10000 before U+E000. */
const compareKeys = (a: string, b: string): number => {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
};

const ORDERS = {
  key: (a: Row, b: Row): number => compareKeys(a.key, b.key),
  rank: (a: Row, b: Row): number => a.rank - b.rank || compareKeys(a.key, b.key),
};

/** How many of the sorted rows come before the first for which `isBefore` is false. */
const bisect = (rows: ReadonlyArray<Row>, isBefore: (row: Row) => boolean): number => {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(rows[middle] as Row)) low = middle + 1;
    else high = middle;
  }
  return low;
};

/** One space of the in-memory store, kept sorted in both orders. */
export class MemorySpace {
  private readonly rows = new Map<string, Row>();
  private readonly sorted = { key: [] as Row[], rank: [] as Row[] };
  /** No row expires before this. */
  private nextExpiry = Infinity;

  get size(): number {
    return this.rows.size;
  }

  get(key: string): Row | undefined {
    return this.rows.get(key);
  }

  put(row: Row): void {
    this.delete(row.key);
    this.rows.set(row.key, row);
    for (const order of ["key", "rank"] as const) this.sorted[order].splice(this.placeOf(row, order), 0, row);
    this.nextExpiry = Math.min(this.nextExpiry, row.expiresAtMs ?? Infinity);
  }

  delete(key: string): void {
    const row = this.rows.get(key);
    if (!row) return;
    this.rows.delete(key);
    for (const order of ["key", "rank"] as const) this.sorted[order].splice(this.placeOf(row, order), 1);
  }

  sweep(now: number): this {
    if (now < this.nextExpiry) return this;
    this.nextExpiry = Infinity;
    for (const { key, expiresAtMs = Infinity } of this.rows.values()) {
      if (expiresAtMs <= now) this.delete(key);
      else this.nextExpiry = Math.min(this.nextExpiry, expiresAtMs);
    }
    return this;
  }

  select(query: Query): ReadonlyArray<Row> {
    const { orderBy = "key", keyPrefix = "", fromKey = "", beforeKey, minRank = -Infinity, maxRank = Infinity } = query;
    const rows = this.sorted[orderBy];
    const fits = {
      key: ({ key }: Row) =>
        key.startsWith(keyPrefix) &&
        compareKeys(key, fromKey) >= 0 &&
        (beforeKey === undefined || compareKeys(key, beforeKey) < 0),
      rank: ({ rank }: Row) => rank >= minRank && rank <= maxRank,
    };
    const isBelow = ({ key, rank }: Row): boolean =>
      orderBy === "key" ? compareKeys(key, keyPrefix) < 0 || compareKeys(key, fromKey) < 0 : rank < minRank;
    const [start, end] = [bisect(rows, isBelow), bisect(rows, (row) => isBelow(row) || fits[orderBy](row))];
    const [offset, limit] = windowOf(query);
    const found: Row[] = [];
    for (let step = 0; step < end - start && found.length < offset + limit; step++) {
      const row = rows[query.descending ? end - 1 - step : start + step] as Row;
      if (fits.key(row) && fits.rank(row)) found.push(row);
    }
    return found.slice(offset);
  }

  private placeOf(row: Row, order: keyof typeof ORDERS): number {
    return bisect(this.sorted[order], (other) => ORDERS[order](other, row) < 0);
  }
}
