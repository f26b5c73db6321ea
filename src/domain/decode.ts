import * as Either from "effect/Either";
import * as ParseResult from "effect/ParseResult";
import * as Schema from "effect/Schema";
import { formatPath, type Issue, type Path } from "./data.js";

interface FormattedIssue {
  readonly _tag: string;
  readonly path: ReadonlyArray<PropertyKey>;
  readonly message: string;
}

const pathOf = (issue: FormattedIssue): Path => issue.path.map((key) => (typeof key === "symbol" ? String(key) : key));

/** One issue per path. Effect's messages end with the value itself, which may be a secret, so that part is cut. */
export const toIssues = (formatted: ReadonlyArray<FormattedIssue>): ReadonlyArray<Issue> => {
  const issues = new Map<string, Issue>();
  for (const issue of formatted) {
    const path = pathOf(issue);
    const expected = /^Expected (.*?), actual /s.exec(issue.message)?.[1];
    const earlier = issues.get(formatPath(path));
    if (expected === "undefined") continue;
    const message =
      expected === undefined
        ? issue.message
            .replace(/^Unable to decode .* into /s, "must hold ")
            .replace(/^is missing$/, "is required")
            .replace(/^is unexpected.*/s, "is not allowed")
        : `${earlier ? `${earlier.message} or` : "must be"} ${plainly(expected)}`;
    issues.set(formatPath(path), { path, message });
  }
  return [...issues.values()];
};

const plainly = (type: string): string =>
  type.startsWith("{") ? "an object" : type.startsWith("ReadonlyArray<") ? "a list" : type;

/** An issue costs far more than the two bytes that can cause it, so data with more values is told only its first. */
export const MAX_VALUES_EXPLAINED = 2_000;

const holdsMoreThan = (value: unknown, most: number): boolean => {
  const found = [value];
  for (const each of found) {
    if (typeof each !== "object" || each === null) continue;
    for (const child of Object.values(each)) if (found.push(child) > most) return true;
  }
  return false;
};

const parse = <A, I>(
  schema: Schema.Schema<A, I>,
  value: unknown,
  onExcessProperty: "ignore" | "error",
  mostValues?: number,
): Either.Either<A, ReadonlyArray<FormattedIssue>> => {
  const attempt = (errors: "first" | "all") =>
    ParseResult.decodeUnknownEither(schema)(value, { errors, onExcessProperty });
  const first = attempt("first");
  const isEnough = Either.isRight(first) || (mostValues !== undefined && holdsMoreThan(value, mostValues));
  return Either.mapLeft(isEnough ? first : attempt("all"), ParseResult.ArrayFormatter.formatIssueSync);
};

/** Keys that the schema does not name are left out of the result. */
export const decode = <A, I>(schema: Schema.Schema<A, I>, value: unknown): Either.Either<A, ReadonlyArray<Issue>> =>
  Either.mapLeft(parse(schema, value, "ignore", MAX_VALUES_EXPLAINED), toIssues);

/** The keys that `decode` would leave out. Of data with more than `mostValues`, at most the first. */
export const excessKeys = <A, I>(
  schema: Schema.Schema<A, I>,
  value: unknown,
  mostValues?: number,
): ReadonlyArray<Path> =>
  Either.match(parse(schema, value, "error", mostValues), {
    onLeft: (issues) => issues.filter((issue) => issue._tag === "Unexpected").map(pathOf),
    onRight: () => [],
  });

/** A struct whose every key may be left out. It is built on first use, since a config has few of the sections. */
export const section = <Fields extends Record<string, Schema.Schema.AnyNoContext>>(
  fields: Fields,
): Schema.Schema<{ readonly [Key in keyof Fields]?: Schema.Schema.Type<Fields[Key]> }> =>
  Schema.suspend(() => Schema.partial(Schema.Struct(fields))) as never;

export const Strings = Schema.Array(Schema.String);

/** Effect fills a record by assignment, so `__proto__` would become its prototype. It counts as an excess key. */
const Key = Schema.String.pipe(Schema.filter((key) => key !== "__proto__"));

export const recordOf = <A>(value: Schema.Schema<A>): Schema.Schema<Readonly<Record<string, A>>> =>
  Schema.Record({ key: Key, value });

export const wholeNumber = (least: number, most: number): Schema.Schema<number> =>
  Schema.Number.pipe(
    Schema.filter(
      (n) => (Number.isInteger(n) && n >= least && n <= most) || `must be a whole number from ${least} to ${most}`,
    ),
  );
