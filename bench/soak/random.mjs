import { createHash } from "node:crypto";

/** A stream of choices that depends only on its name. Each actor has its own, so their timing cannot change another's. */
export const randomOf = (...name) => {
  let drawn = 0;
  const next = () => createHash("sha256").update(`${name} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (least, most) => least + Math.floor(next() * (most - least + 1));
  return {
    between,
    pick: (list) => list[between(0, list.length - 1)],
    shuffled: (list) =>
      list
        .map((item) => [next(), item])
        .sort(([a], [b]) => a - b)
        .map(([, item]) => item),
  };
};
