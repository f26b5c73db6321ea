/** Reading and rebuilding JSON-like data whose shape is not yet known. */

export type Path = ReadonlyArray<string | number>;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isText = (value: unknown): value is string => typeof value === "string" && value.trim() !== "";

export const listIn = (value: unknown): ReadonlyArray<unknown> => (Array.isArray(value) ? value : []);

/** The texts in a list that a plugin gave. Anything but a list has none. */
export const textsIn = (list: unknown): ReadonlyArray<string> => listIn(list).filter(isText);

/** A name as it is compared: trimmed and in small letters. What is not text is empty. */
export const lowered = (value: unknown): string => (typeof value === "string" ? value.trim().toLowerCase() : "");

/** The engine parses any depth, but a few thousand levels overflow the stack when they are copied or written again. */
const MAX_JSON_DEPTH = 512;

/** Nothing for text that is not JSON. The caller has to mind its depth. */
export const fromDeepJson = (text: string): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
};

/** Nothing for text that is not JSON, or nests too deep to be handed on. */
export const fromJson = (text: string): unknown => {
  const value = fromDeepJson(text);
  return value !== undefined && text.length > 2 * MAX_JSON_DEPTH && nestsDeeperThan(value, MAX_JSON_DEPTH)
    ? undefined
    : value;
};

/** Follows own properties only, so that a key such as `constructor` finds nothing. */
export const getIn = (value: unknown, path: Path): unknown =>
  path.reduce<unknown>(
    (at, key) =>
      typeof at === "object" && at !== null && Object.hasOwn(at, key)
        ? (at as Record<string, unknown>)[key]
        : undefined,
    value,
  );

/** The text at `path`, unless it is blank. */
export const textAt = (value: unknown, ...path: Path): string | undefined => [getIn(value, path)].find(isText);

/** The string at `path`, blank or not. Anything else is empty. */
export const stringAt = (value: unknown, ...path: Path): string => {
  const found = getIn(value, path);
  return typeof found === "string" ? found : "";
};

/** A copy of `value` with `next` at `path`. What lies off the path is shared. */
export const setIn = (value: unknown, [key, ...rest]: Path, next: unknown): unknown => {
  if (key === undefined) return next;
  const child = setIn(getIn(value, [key]), rest, next);
  return Array.isArray(value) ? value.with(Number(key), child) : { ...(isRecord(value) ? value : {}), [key]: child };
};

/** The members of an array or a record, with their keys. */
export const childrenOf = (value: unknown): ReadonlyArray<readonly [string | number, unknown]> =>
  Array.isArray(value) ? [...value.entries()] : isRecord(value) ? Object.entries(value) : [];

/** The paths in `value` that a dotted pattern names. */
export const expandPattern = (value: unknown, pattern: string): ReadonlyArray<Path> =>
  pattern.split(".").reduce<ReadonlyArray<Path>>(
    (paths, step) =>
      paths.flatMap((path) =>
        childrenOf(getIn(value, path))
          .filter(([key]) => step === "*" || String(key) === step)
          .map(([key]) => [...path, key]),
      ),
    [[]],
  );

export const startsWith = (path: Path, start: Path): boolean => start.every((key, index) => key === path[index]);

/** Also true of a cycle, and never recurses deeper than `limit`. */
export const nestsDeeperThan = (value: unknown, limit: number): boolean =>
  typeof value === "object" &&
  value !== null &&
  (limit === 0 || Object.values(value).some((child) => nestsDeeperThan(child, limit - 1)));

/** Copies arrays and plain objects, and shares all else. Many times faster than `structuredClone` on small data. */
export const copyData = <T>(value: T): T => {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(copyData) as T;
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype !== Object.prototype && prototype !== null) return value;
  const copy = { ...value };
  for (const key in copy) {
    const child = copy[key];
    if (typeof child === "object") copy[key] = copyData(child);
  }
  return copy;
};

/** A copy of `value` in which each string, but no key, has passed through `change`. One whose key is `spared` has not. */
export const mapStrings = <T>(value: T, change: (text: string) => string, spared?: RegExp): T => {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, spared)) as T;
  if (!isRecord(value)) return value;
  const members = Object.entries(value).map(([key, child]) => [
    key,
    typeof child === "string" && spared?.test(key) ? child : mapStrings(child, change, spared),
  ]);
  return Object.fromEntries(members) as T;
};

/** The deepest paths at which two values differ. An absent record counts as an empty one, and a list as one value. */
export const changedPaths = (before: unknown, after: unknown, at: Path = []): ReadonlyArray<Path> => {
  if (Object.is(before, after)) return [];
  const [a = {}, b = {}] = [before, after];
  if (isRecord(a) && isRecord(b)) {
    const keys = [...new Set([...Object.keys(a), ...Object.keys(b)])];
    if (keys.length === 0 && (before === undefined || after === undefined)) return [at];
    return keys.flatMap((key) => changedPaths(getIn(a, [key]), getIn(b, [key]), [...at, key]));
  }
  const sameList =
    Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, index) => sameData(item, b[index]));
  return sameList ? [] : [at];
};

/** Takes back one of `changedPaths(original, value)`, and with it the records that were made only to hold it. */
export const revertIn = (value: unknown, [key, ...rest]: Path, original: unknown): unknown => {
  if (key === undefined) return original;
  const child = revertIn(getIn(value, [key]), rest, getIn(original, [key]));
  const members = Object.entries(setIn(value, [key], child) as object).filter(([, member]) => member !== undefined);
  return members.length === 0 && original === undefined ? undefined : Object.fromEntries(members);
};

/** `fields` without its `undefined` members, for objects in which a key's presence has meaning. */
export const definedFields = <Fields extends object>(fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;

export const sameData = (a: unknown, b: unknown): boolean => changedPaths(a, b).length === 0;

/** `a.b[0]["c.d"]`: a path as a user would look for it. */
export const formatPath = (path: Path): string =>
  path
    .map((key, index) => {
      if (typeof key === "number") return `[${key}]`;
      if (!/^[\w$-]+$/.test(key)) return `[${JSON.stringify(key)}]`;
      return index === 0 ? key : `.${key}`;
    })
    .join("");

/** One thing wrong with a value. `message` completes a sentence that starts with the path, and never quotes the value. */
export interface Issue {
  readonly path: Path;
  readonly message: string;
}

export const formatIssues = (issues: ReadonlyArray<Issue>, under: Path = []): string =>
  issues.map((issue) => `${formatPath([...under, ...issue.path]) || "the value"} ${issue.message}`).join("; ");
