import type { DeclaredServer } from "./server.js";

/** `*` stands for any run of characters. It never backtracks, since the name is the server's to choose. */
const matches = (name: string, pattern: string): boolean => {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return name === pattern;
  if (!name.startsWith(first)) return false;
  let at = first.length;
  for (const piece of middle) {
    const found = name.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return name.length - last.length >= at && name.endsWith(last);
};

/** Judges a tool by the name that its server gives it, case and all. `exclude` wins. */
export const passesFilter = ({ include, exclude = [] }: DeclaredServer["toolFilter"], name: string): boolean =>
  (include?.some((pattern) => matches(name, pattern)) ?? true) && !exclude.some((pattern) => matches(name, pattern));
