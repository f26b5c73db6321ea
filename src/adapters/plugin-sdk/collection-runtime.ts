/** Drops the oldest entries until at most `maxSize` remain. */
export const pruneMapToMaxSize = <Key, Value>(map: Map<Key, Value>, maxSize: number): void => {
  for (const key of map.keys()) {
    if (!(map.size > maxSize)) return;
    map.delete(key);
  }
};
