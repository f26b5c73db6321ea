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

const parse = <A, I>(
  schema: Schema.Schema<A, I>,
  value: unknown,
  onExcessProperty: "ignore" | "error",
): Either.Either<A, ReadonlyArray<FormattedIssue>> =>
  Either.mapLeft(
    ParseResult.decodeUnknownEither(schema)(value, { errors: "all", onExcessProperty }),
    ParseResult.ArrayFormatter.formatIssueSync,
  );

/** Keys that the schema does not name are left out of the result. */
export const decode = <A, I>(schema: Schema.Schema<A, I>, value: unknown): Either.Either<A, ReadonlyArray<Issue>> =>
  Either.mapLeft(parse(schema, value, "ignore"), toIssues);

/** The keys that `decode` would leave out. */
export const excessKeys = <A, I>(schema: Schema.Schema<A, I>, value: unknown): ReadonlyArray<Path> =>
  Either.match(parse(schema, value, "error"), {
    onLeft: (issues) => issues.filter((issue) => issue._tag === "Unexpected").map(pathOf),
    onRight: () => [],
  });

/** A struct whose every key may be left out. */
export const section = <Fields extends Record<string, Schema.Schema.AnyNoContext>>(
  fields: Fields,
): Schema.Schema<{ readonly [Key in keyof Fields]?: Schema.Schema.Type<Fields[Key]> }> =>
  Schema.partial(Schema.Struct(fields)) as never;

export const Strings = Schema.Array(Schema.String);

export const recordOf = <A>(value: Schema.Schema<A>): Schema.Schema<Readonly<Record<string, A>>> =>
  Schema.Record({ key: Schema.String, value });

export const wholeNumber = (least: number, most: number): Schema.Schema<number> =>
  Schema.Number.pipe(
    Schema.filter(
      (n) => (Number.isInteger(n) && n >= least && n <= most) || `must be a whole number from ${least} to ${most}`,
    ),
  );
