/** The port's meaning, over a plain list. It shares no code with an adapter. */
import type { Query, Stored } from "../../../../domain/storage/records.js";

/** Keys that a collation, a `LIKE`, a C string, UTF-16's order or a number's affinity gets wrong. */
export const ODD_KEYS: ReadonlyArray<string> = [
  ...["", "a", "a\0", "a\0b", "ab", "A", "a ", "a%", "a_", "'", "__proto__"],
  ...["é", "\ue000", "\ufffd", "😀", "\u{10ffff}", "1", "01"],
];

export const inByteOrder = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

export const select = <Row extends Pick<Stored, "key" | "rank">>(records: ReadonlyArray<Row>, query: Query): Row[] => {
  const { keyPrefix = "", minRank = -Infinity, maxRank = Infinity, offset = 0, limit = Infinity } = query;
  const sorted = records
    .filter(({ key, rank }) => key.startsWith(keyPrefix) && rank >= minRank && rank <= maxRank)
    .filter(({ key }) => inByteOrder(key, query.fromKey ?? "") >= 0)
    .filter(({ key }) => query.beforeKey === undefined || inByteOrder(key, query.beforeKey) < 0)
    .sort((a, b) => (query.orderBy === "rank" && a.rank - b.rank) || inByteOrder(a.key, b.key));
  return (query.descending ? sorted.reverse() : sorted).slice(offset, offset + limit);
};
