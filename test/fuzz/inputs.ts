/** Generators that the targets share: data by a schema's shape, mutations of valid samples, and JSON5 in any style. */
import * as fc from "effect/FastCheck";
import type { AST } from "effect/SchemaAST";
import { childrenOf, isRecord, type Path, setIn } from "../../src/domain/data.js";

export const oneOf = fc.constantFrom;

export const joined = (pieces: ReadonlyArray<string>, maxLength = 8) =>
  fc.array(oneOf(...pieces), { maxLength }).map((all) => all.join(""));

const INHERITED = ["__proto__", "constructor", "prototype", "toString", "hasOwnProperty", "length", "toJSON"];
const AWKWARD = [
  "",
  " ",
  "\0",
  "\n",
  "\r\n",
  "\uFEFF",
  "\u2029",
  "\ud800",
  "😀",
  "İ",
  "..",
  "/",
  "\\",
  "%",
  "*",
  "'",
  '"',
];

export const keys = oneOf(...INHERITED, "a", "b", "id", "0", "", "a.b", "é");
export const texts = fc.oneof(keys, oneOf("main", "lab", "agent:main:main"), joined([...AWKWARD, "a", "$&"], 3));
const numbers = oneOf(0, 1, 2, 100, -1, 0.5, 2 ** 31, 2 ** 53, 1e308);

/** `fromEntries` makes `__proto__` a key like any other, as a JSON parser does. */
const recordOf = (values: fc.Arbitrary<unknown>) =>
  fc.array(fc.tuple(keys, values), { maxLength: 3 }).map(Object.fromEntries);

export const dataOf = (strings: fc.Arbitrary<string>, depth = 3): fc.Arbitrary<any> => {
  const leaves = fc.oneof(strings, strings, numbers, oneOf(true, false, null));
  if (depth === 0) return leaves;
  const inner = dataOf(strings, depth - 1);
  return fc.oneof(leaves, recordOf(inner), fc.array(inner, { maxLength: 3 }));
};

export const data = dataOf(texts);

/** Values with a schema's keys and types. Its filters are not applied, so that they are put to the test. */
export const shapedLike = (ast: AST, strings = texts): fc.Arbitrary<any> => {
  const like = (inner: AST) => shapedLike(inner, strings);
  switch (ast._tag) {
    case "Literal":
      return fc.constant(ast.literal);
    case "StringKeyword":
      return strings;
    case "NumberKeyword":
      return numbers;
    case "BooleanKeyword":
      return fc.boolean();
    case "Refinement":
    case "Transformation":
      return like(ast.from);
    case "Suspend":
      return like(ast.f());
    case "Union":
      return fc.oneof(...ast.types.filter(({ _tag }) => _tag !== "UndefinedKeyword").map(like));
    case "TupleType":
      return ast.rest[0] ? fc.array(like(ast.rest[0].type), { maxLength: 3 }) : data;
    case "TypeLiteral": {
      if (ast.indexSignatures[0]) return recordOf(like(ast.indexSignatures[0].type));
      const members = ast.propertySignatures.map(({ name, type, isOptional }) => {
        const entry = like(type).map((value) => [[name, value]]);
        return isOptional ? fc.oneof(fc.constant([]), fc.constant([]), entry) : entry;
      });
      return fc.tuple(...members).map((entries) => Object.fromEntries(entries.flat()));
    }
    default:
      return data;
  }
};

export const pathsIn = (value: unknown, at: Path = []): Path[] => [
  at,
  ...childrenOf(value).flatMap(([key, child]) => pathsIn(child, [...at, key])),
];

/** `value` with one member replaced, dropped or added. */
const changeAt = (value: any, [key, ...rest]: Path, how: string, name: string, next: unknown): unknown => {
  if (key === undefined) {
    if (how !== "add") return next;
    return Array.isArray(value) ? [next, ...value] : isRecord(value) ? { ...value, [name]: next } : next;
  }
  if (how !== "drop" || rest.length > 0) return setIn(value, [key], changeAt(value[key], rest, how, name, next));
  const others = childrenOf(value).filter(([other]) => other !== key);
  return Array.isArray(value) ? others.map(([, item]) => item) : Object.fromEntries(others);
};

/** Functions that make a few changes to data, anywhere below its root. */
export const changes = (values = data, maxLength = 3) =>
  fc.array(fc.tuple(fc.nat(999), oneOf("set", "drop", "add"), keys, values), { maxLength }).map((steps) =>
    Object.assign(
      (sample: unknown): any =>
        steps.reduce((value, [at, how, name, next]) => {
          const paths = pathsIn(value).slice(how === "add" ? 0 : 1);
          return paths.length > 0 ? changeAt(value, paths[at % paths.length], how, name, next) : value;
        }, sample),
      { [fc.toStringMethod]: () => fc.stringify(steps) },
    ),
  );

export const mutatedData = (samples: fc.Arbitrary<unknown>, values = data) =>
  fc.tuple(samples, changes(values)).map(([sample, change]) => change(sample));

const SYNTAX = [..."{}[],:\"'\\/ \n#", "/*", "*/", "//", "\\u", "0x", "-", "null", "\0", "\uFEFF", "é"];

/** Text with up to three spans cut out, doubled, or replaced with one of `tokens`. */
export const mutatedText = (samples: fc.Arbitrary<string>, tokens = SYNTAX) =>
  fc
    .tuple(samples, fc.array(fc.tuple(fc.nat(9999), fc.nat(4), oneOf("", undefined, ...tokens)), { maxLength: 3 }))
    .map(([sample, steps]) =>
      steps.reduce((text, [place, length, token]) => {
        const at = place % (text.length + 1);
        return text.slice(0, at) + (token ?? text.slice(at, at + length).repeat(2)) + text.slice(at + length);
      }, sample),
    );

/** JSON text that is too deep for a walk by recursion, and yet within a frame's limit at the lower depth. */
export const deepJson = oneOf(200, 4000, 20_000).map((depth) => `${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`);

const GAPS = ["", "", " ", "\n", "\n  ", "\r\n\t", "\r", "\u00a0", "/* #, } */", " // #'\n", "//#\r\n", "//#\u2028"];

/** A function that writes data as JSON5: bare or quoted keys, trailing commas, and comments numbered `#0`, `#1`, ... */
export const spellings = fc.array(fc.nat(99), { minLength: 1, maxLength: 30 }).map((choices) =>
  Object.assign(
    (root: unknown): string => {
      let [turn, comments] = [0, 0];
      const choose = <A>(...options: A[]) => options[choices[turn++ % choices.length] % options.length];
      const gap = () => choose(...GAPS).replace("#", () => `#${comments++}`);
      const quote = (text: string) => {
        const json = JSON.stringify(text).replaceAll("\u2029", "\\u2029");
        return choose(json, `'${json.slice(1, -1).replaceAll("'", "\\'")}'`);
      };
      const name = (key: string) => (/^[a-z_é]+$/i.test(key) ? choose(quote(key), key) : quote(key));
      const write = (value: unknown): string => {
        if (typeof value === "string") return quote(value);
        if (typeof value !== "object" || value === null) return String(value);
        const members = childrenOf(value).map(
          ([key, child]) =>
            `${gap()}${typeof key === "string" ? `${name(key)}${gap()}:${gap()}` : ""}${write(child)}${gap()}`,
        );
        const [open, close] = Array.isArray(value) ? "[]" : "{}";
        return `${open}${members.join(",")}${members.length > 0 ? choose("", ",") : ""}${gap()}${close}`;
      };
      return `${choose("", "\uFEFF")}${gap()}${write(root)}${gap()}`;
    },
    { [fc.toStringMethod]: () => `spelling ${choices}` },
  ),
);

export const asJson5 = (values: fc.Arbitrary<unknown>) =>
  fc.tuple(values, spellings).map(([value, spell]) => spell(value));

/** As an editor on Windows saves it. */
export const onWindows = (text: string) => `\uFEFF${text.replace(/^\uFEFF/, "").replace(/\r?\n/g, "\r\n")}`;
