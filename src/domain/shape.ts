import { formatIssues, type Issue, isRecord, isText } from "./data.js";
import { nearest } from "./text.js";

/**
 * Checks of what plugins and applications hand in. They read members as a caller would, through getters and prototypes, and make no
 * copy: the host keeps the plugin's own object, so that its methods keep their `this`.
 */
export type Shape = (value: unknown) => Issue | undefined;

/** Gives `value` back, or throws an error that calls it `name`. For inside a call whose throws are caught and reported. */
export const conforming = <A>(shape: Shape, name: string, value: A): A => {
  const issue = shape(value);
  if (issue) throw new Error(formatIssues([issue], [name]));
  return value;
};

export const where =
  (test: (value: unknown) => boolean, message: string): Shape =>
  (value) =>
    test(value) ? undefined : { path: [], message };

const under = (key: string | number, issue: Issue | undefined): Issue | undefined =>
  issue && { path: [key, ...issue.path], message: issue.message };

const firstIssue = <T>(items: Iterable<T>, check: (item: T) => Issue | undefined): Issue | undefined => {
  for (const item of items) {
    const issue = check(item);
    if (issue) return issue;
  }
  return undefined;
};

export const anything: Shape = () => undefined;
export const text = where(isText, "must be a string that is not blank");
export const string = where((value) => typeof value === "string", "must be a string");
export const func = where((value) => typeof value === "function", "must be a function");
export const number = where(Number.isFinite, "must be a number");
export const boolean = where((value) => typeof value === "boolean", "must be true or false");

export const between = (least: number, most: number): Shape =>
  where(
    (value) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most,
    `must be a whole number from ${least} to ${most}`,
  );

export const matching = (pattern: RegExp, rule: string): Shape =>
  where((value) => typeof value === "string" && pattern.test(value.trim()), rule);

export const oneOf = (...choices: ReadonlyArray<string>): Shape =>
  where((value) => choices.includes(value as string), `must be ${choices.map((choice) => `"${choice}"`).join(" or ")}`);

export const optional =
  (shape: Shape): Shape =>
  (value) =>
    value === undefined || value === null ? undefined : shape(value);

/** Members for `object`, each a string that may be left out. */
export const strings = (...keys: ReadonlyArray<string>): Record<string, Shape> =>
  Object.fromEntries(keys.map((key) => [key, optional(string)]));

export const all =
  (...shapes: ReadonlyArray<Shape>): Shape =>
  (value) =>
    firstIssue(shapes, (shape) => shape(value));

/** `ifSo` for a value that passes `test`, and `otherwise` for any other. */
export const either =
  (test: (value: unknown) => boolean, ifSo: Shape, otherwise: Shape): Shape =>
  (value) =>
    (test(value) ? ifSo : otherwise)(value);

export const listOf =
  (item: Shape): Shape =>
  (value) =>
    Array.isArray(value)
      ? firstIssue(value.entries(), ([index, member]) => under(index, item(member)))
      : { path: [], message: "must be a list" };

export const filledListOf = (item: Shape): Shape =>
  all(
    listOf(item),
    where((value) => (value as unknown[]).length > 0, "must not be empty"),
  );

export const object =
  (members: Readonly<Record<string, Shape>> = {}): Shape =>
  (value) =>
    isRecord(value)
      ? firstIssue(Object.keys(members), (key) => under(key, members[key]?.(value[key])))
      : { path: [], message: "must be an object" };

/**
 * An object with no other members, for where a misspelt one would do nothing and go unseen. Without a `message`, the issue
 * suggests a member.
 */
export const only = (members: Readonly<Record<string, Shape>>, message?: string): Shape =>
  all(object(members), (value) => {
    const stray = Object.keys(value as object).find((key) => !Object.hasOwn(members, key));
    if (stray === undefined) return undefined;
    const known = Object.keys(members);
    const guess = nearest(stray, known);
    return { path: [stray], message: message ?? `is unknown: use ${guess ?? `one of ${known.join(", ")}`}` };
  });

export const recordOf =
  (member: Shape): Shape =>
  (value) =>
    object(Object.fromEntries(Object.keys(value ?? {}).map((key) => [key, member])))(value);

/** The arguments of a call, in order, under the names by which an issue calls them. */
export const args =
  (named: Readonly<Record<string, Shape>>): Shape =>
  (given) =>
    firstIssue(Object.keys(named).entries(), ([index, name]) =>
      under(name, named[name]?.((given as unknown[])[index])),
    );
