/** Node's rules for the `exports` and `imports` fields of `package.json`. Node 20 has no API that applies them. */

/** Which of a package's conditional files is wanted. */
export type Condition = "import" | "require";

/** `null` is a path that the package hides; `undefined` lets the next alternative be tried. */
const select = (target: unknown, condition: Condition): string | null | undefined => {
  if (typeof target === "string" || target === null) return target;
  if (typeof target !== "object") return undefined;
  const active = [condition, "node", "node-addons", "default"];
  for (const [key, alternative] of Object.entries(target)) {
    const selected = Array.isArray(target) || active.includes(key) ? select(alternative, condition) : undefined;
    if (selected !== undefined) return selected;
  }
  return undefined;
};

/** What an `imports` map, or an `exports` map of subpaths, gives for `key`. */
export const mapSubpath = (map: unknown, key: string, condition: Condition): string | undefined => {
  if (typeof map !== "object" || map === null) return undefined;
  const targets = map as Record<string, unknown>;
  if (Object.hasOwn(targets, key)) return select(targets[key], condition) ?? undefined;

  const [best] = Object.keys(targets)
    .filter((pattern) => pattern.includes("*") && key.length >= pattern.length)
    .map((pattern) => {
      const [prefix = "", suffix = ""] = pattern.split("*");
      return { pattern, prefix, suffix };
    })
    .filter(({ prefix, suffix }) => key.startsWith(prefix) && key.endsWith(suffix))
    .sort((a, b) => b.prefix.length - a.prefix.length || b.suffix.length - a.suffix.length);
  if (!best) return undefined;
  const match = key.slice(best.prefix.length, key.length - best.suffix.length);
  return select(targets[best.pattern], condition)?.replaceAll("*", () => match);
};

/** What an `exports` field gives for `subpath`, which is `.` or starts with `./`. */
export const mapExport = (exports: unknown, subpath: string, condition: Condition): string | undefined => {
  const bySubpath = typeof exports === "object" && Object.keys(exports ?? {})[0]?.startsWith(".");
  return mapSubpath(bySubpath ? exports : { ".": exports }, subpath, condition);
};
