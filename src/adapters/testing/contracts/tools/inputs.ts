/** Values for a JSON Schema of any draft. Most fit it, and the host's validator has the last word. */
import * as fc from "effect/FastCheck";
import { childrenOf, getIn, isRecord, listIn } from "../../../../domain/data.js";
import { plainStrings, stringsFor } from "./strings.js";

type Node = Record<string, unknown>;
type Values = fc.Arbitrary<unknown>;

/** Below the first depth only what is required is made, and below the second nothing, so that recursion ends. */
const FULL_DEPTH = 4;
const MAX_DEPTH = 12;
const MAX_ITEMS = 1_000;
/** A number with no bounds may be a count or a delay, so it stays small. */
const SPAN = 100;

const nodeIn = (value: unknown): Node => (isRecord(value) ? value : {});
const numberIn = (value: unknown): number | undefined => (typeof value === "number" ? value : undefined);

const KEYWORDS_OF = {
  object: ["properties", "required", "additionalProperties", "patternProperties"],
  array: ["items", "prefixItems", "minItems", "contains"],
  string: ["pattern", "format", "minLength", "maxLength"],
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
};

const typesOf = (node: Node): ReadonlyArray<unknown> =>
  node.type === undefined
    ? Object.entries(KEYWORDS_OF).flatMap(([type, keywords]) => (keywords.some((key) => key in node) ? [type] : []))
    : [node.type, node.nullable === true ? "null" : []].flat();

/** Two schemas as one, as nearly as keywords can say it. */
const both = (a: Node, b: Node): Node => {
  const merged = { ...a, ...b };
  for (const key of Object.keys(a).filter((name) => name in b)) {
    const [mine, theirs] = [a[key], b[key]];
    if (key === "required" || key === "allOf") merged[key] = [...listIn(mine), ...listIn(theirs)];
    else if (key === "enum") merged[key] = listIn(mine).filter((value) => listIn(theirs).includes(value));
    else if (key === "type" && mine === "integer") merged[key] = mine;
    else if (/^(min|exclusiveMin)/.test(key)) merged[key] = Math.max(Number(mine), Number(theirs));
    else if (/^(max|exclusiveMax)/.test(key)) merged[key] = Math.min(Number(mine), Number(theirs));
    else if (key === "properties") {
      const shared = Object.keys(nodeIn(mine)).filter((name) => name in nodeIn(theirs));
      const joint = shared.map((name) => [name, { allOf: [nodeIn(mine)[name], nodeIn(theirs)[name]] }]);
      merged[key] = { ...nodeIn(mine), ...nodeIn(theirs), ...Object.fromEntries(joint) };
    }
  }
  for (const key of ["anyOf", "oneOf"].filter((name) => name in a && name in b))
    merged[key] = listIn(a[key]).map((branch) => ({ allOf: [branch, { [key]: b[key] }] }));
  return merged;
};

const nodesIn = (value: unknown): ReadonlyArray<Node> => [
  ...(isRecord(value) ? [value] : []),
  ...childrenOf(value).flatMap(([, child]) => nodesIn(child)),
];

const targetOf = (root: Node, ref: string): unknown => {
  const [id = "", fragment = ""] = ref.split("#");
  const base = (id && nodesIn(root).find(({ $id }) => typeof $id === "string" && $id.endsWith(id))) || root;
  if (fragment && !fragment.startsWith("/"))
    return nodesIn(base).find((node) => [node.$anchor, node.$dynamicAnchor].includes(fragment) || node.$id === ref);
  const steps = decodeURIComponent(fragment).split("/").slice(1);
  return getIn(
    base,
    steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~")),
  );
};

const MAX_BRANCHES = 200;

/** The plain schemas of which a value must fit one: with no reference, `allOf`, union or condition at the top. */
const branchesOf = (root: Node, schema: unknown, hops = 0): ReadonlyArray<Node> => {
  if (schema === false || hops > MAX_DEPTH) return [];
  const {
    $ref,
    $dynamicRef,
    $recursiveRef,
    allOf,
    anyOf,
    oneOf,
    if: test,
    then,
    else: otherwise,
    ...own
  } = nodeIn(schema);
  const ref = $ref ?? $dynamicRef ?? $recursiveRef;
  const choices = [
    ...(typeof ref === "string" ? [[targetOf(root, ref)]] : []),
    ...listIn(allOf).map((part) => [part]),
    ...[anyOf, oneOf].filter(Array.isArray),
    ...(test ? [[{ allOf: [test, then] }, otherwise]] : []),
  ];
  return choices.reduce<ReadonlyArray<Node>>(
    (soFar, options) => {
      const next = options.flatMap((option) => branchesOf(root, option, hops + 1));
      return soFar.flatMap((a) => next.map((b) => both(a, b))).slice(0, MAX_BRANCHES);
    },
    [own],
  );
};

export const admitsObjects = (schema: Node): boolean =>
  branchesOf(schema, schema).some(({ type }) => type === undefined || [type].flat().includes("object"));

const numbersFor = (node: Node, isWhole: boolean): Values => {
  const [above, below] = [numberIn(node.exclusiveMinimum), numberIn(node.exclusiveMaximum)];
  const floor = Math.max(numberIn(node.minimum) ?? -Infinity, above ?? -Infinity);
  const ceiling = Math.min(numberIn(node.maximum) ?? Infinity, below ?? Infinity);
  // Some libraries write the limits of the language as bounds.
  const isBound = (limit: number): boolean => Math.abs(limit) < Number.MAX_SAFE_INTEGER;
  const least = isBound(floor) ? floor : Math.min(0, ceiling) - SPAN;
  const most = isBound(ceiling) ? ceiling : Math.max(0, least) + SPAN;
  const multiples = (step: number): ReadonlyArray<Values> => {
    const min = least === above ? Math.floor(least / step) + 1 : Math.ceil(least / step);
    const max = most === below ? Math.ceil(most / step) - 1 : Math.floor(most / step);
    if (!(min <= max && isBound(min) && isBound(max))) return [];
    const counts = fc.bigInt({ min: BigInt(min), max: BigInt(max) }).map(Number);
    const edges = fc.constantFrom(min, max, ...[0, 1, -1].filter((count) => count > min && count < max));
    return [counts, edges].map((source) =>
      source.map((count) => (Number.isInteger(step) ? count * step : Number((count * step).toPrecision(12))) + 0),
    );
  };
  const step = numberIn(node.multipleOf) ?? (isWhole ? 1 : undefined);
  const between = fc.constant((least + most) / 2);
  return anyOf(step ? multiples(step) : [...multiples(1), ...multiples(0.01), between]);
};

const anyOf = (sources: ReadonlyArray<Values>): Values =>
  sources.length > 0 ? fc.oneof({ withCrossShrink: true }, ...sources) : fc.constant(null);

/** `words` are mixed in where any string will do. */
export const inputsFor = (root: Node, words: ReadonlyArray<string> = []): Values => {
  const strings = plainStrings(words);
  const scalars = anyOf([strings, fc.integer({ min: -SPAN, max: SPAN }), fc.boolean(), fc.constant(null)]);
  const known = Array.from({ length: MAX_DEPTH + 1 }, () => new Map<unknown, Values>());

  const arraysFor = (node: Node, depth: number): Values => {
    const fixed = listIn(node.prefixItems ?? node.items);
    const rest = Array.isArray(node.items) ? node.additionalItems : node.items;
    const heads = [...fixed, ...(node.contains ? [{ allOf: [rest, node.contains] }] : [])];
    const minLength = Math.min(Math.max(0, (numberIn(node.minItems) ?? 0) - heads.length), MAX_ITEMS);
    const room = (numberIn(node.maxItems) ?? Infinity) - heads.length;
    const isClosed = rest === false || depth >= FULL_DEPTH || (fixed.length > 0 && rest === undefined);
    const maxLength = isClosed ? minLength : Math.max(minLength, Math.min(room, minLength + 4));
    const tail = maxLength > 0 ? fc.array(valuesFor(rest, depth + 1), { minLength, maxLength }) : fc.constant([]);
    return fc.tuple(fc.tuple(...heads.map((head) => valuesFor(head, depth + 1))), tail).map(([first, others]) => {
      const items = [...first, ...others];
      return node.uniqueItems ? [...new Map(items.map((item) => [JSON.stringify(item), item])).values()] : items;
    });
  };

  const objectsFor = (node: Node, depth: number): Values => {
    const { additionalProperties, propertyNames } = node;
    const properties = nodeIn(node.properties);
    const requiredKeys = [...new Set(listIn(node.required).map(String))];
    const optionalKeys = Object.keys(properties).filter((key) => depth < FULL_DEPTH && properties[key] !== false);
    const members = [...new Set([...optionalKeys, ...requiredKeys])].map(
      (key) => [key, valuesFor(getIn(properties, [key]) ?? additionalProperties, depth + 1)] as const,
    );
    // Left out as often as not, since an absent member is what code forgets.
    const named = fc.tuple(
      ...members.map(([key, values]) => {
        const entry = values.map((value) => [[key, value] as const]);
        return requiredKeys.includes(key) ? entry : fc.oneof({ withCrossShrink: true }, fc.constant([]), entry);
      }),
    );
    const isMap = isRecord(additionalProperties) || (!node.properties && additionalProperties !== false && depth > 0);
    const kinds = Object.entries(nodeIn(node.patternProperties)).map(([pattern, value]): [Node, unknown] => [
      { pattern },
      value,
    ]);
    if (kinds.length === 0 && (isMap || node.minProperties))
      kinds.push([{ minLength: 1, maxLength: 12, ...nodeIn(propertyNames) }, additionalProperties]);
    const minLength = Math.min(Math.max(0, (numberIn(node.minProperties) ?? 0) - members.length), MAX_ITEMS);
    const entries = (depth < FULL_DEPTH || minLength > 0 ? kinds : []).map(([key, value]) =>
      fc.tuple(valuesFor({ ...key, type: "string" }, depth + 1), valuesFor(value, depth + 1)),
    );
    const extra =
      entries.length > 0 ? fc.array(fc.oneof(...entries), { minLength, maxLength: minLength + 3 }) : fc.constant([]);
    return fc.tuple(named, extra).map(([own, others]) => Object.fromEntries([...others, ...own.flat()]));
  };

  const ofType = (node: Node, type: unknown, depth: number): Values => {
    if (type === "object") return objectsFor(node, depth);
    if (type === "array") return arraysFor(node, depth);
    if (type === "string") return stringsFor(node, words);
    if (type === "number" || type === "integer") return numbersFor(node, type === "integer");
    return type === "boolean" ? fc.boolean() : fc.constant(null);
  };

  const ofBranch = (node: Node, depth: number): ReadonlyArray<Values> => {
    if ("const" in node) return [fc.constant(node.const)];
    if (Array.isArray(node.enum)) return node.enum.length > 0 ? [fc.constantFrom(...node.enum)] : [];
    const types = depth === 0 ? ["object"] : typesOf(node);
    const made = types.length > 0 ? types.map((type) => ofType(node, type, depth)) : [scalars];
    const offered = [...listIn(node.examples), ...("default" in node ? [node.default] : [])];
    return offered.length > 0 ? [...made, fc.constantFrom(...offered)] : made;
  };

  const valuesFor = (schema: unknown, depth: number): Values => {
    if (depth > MAX_DEPTH) return fc.constant(null);
    const values =
      known[depth]?.get(schema) ?? anyOf(branchesOf(root, schema).flatMap((branch) => ofBranch(branch, depth)));
    known[depth]?.set(schema, values);
    return values;
  };

  return valuesFor(root, 0);
};
