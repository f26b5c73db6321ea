import * as Either from "effect/Either";
import { childrenOf, getIn, type Issue, isRecord, type Path, sameData } from "../data.js";
import { escapeText, fillReferences, fillText, type Variables, variablesIn } from "./env-references.js";
import { asSecretRef, findSecretRefs } from "./secret-ref.js";

/**
 * Turns a change between two configs into edits of the file. A config is *seen* with its references filled in, and
 * *written* with them standing. The file may have moved on since it was seen.
 */

/**
 * Paths are those of the file before any edit, and stay right if the edits are applied in order. `set` makes missing
 * parents. `from` is where the same list already spells the inserted value.
 */
export type Edit =
  | { readonly op: "set"; readonly path: Path; readonly value: unknown }
  | { readonly op: "insert"; readonly path: Path; readonly value: unknown; readonly from?: Path }
  | { readonly op: "remove"; readonly path: Path };

/** A shorter value, such as `80` or `prod`, turns up inside other strings by chance. */
const MIN_EMBEDDED_LENGTH = 8;

/** The pairing of `xs` with `ys` that keeps their order and scores most, as a map of indices. 0 forbids a pair. */
const align = (
  xs: number,
  ys: number,
  score: (x: number, y: number) => number,
  perfect: number,
): Map<number, number> => {
  const pairs = new Map<number, number>();
  let start = 0;
  for (; start < xs && start < ys && score(start, start) === perfect; start++) pairs.set(start, start);
  while (start < xs && start < ys && score(xs - 1, ys - 1) === perfect) pairs.set(--xs, --ys);

  const table = new Uint32Array((xs - start + 1) * (ys - start + 1));
  const cell = (x: number, y: number) => (x - start) * (ys - start + 1) + (y - start);
  const best = (x: number, y: number) => table[cell(x, y)] as number;
  for (let x = xs - 1; x >= start; x--) {
    for (let y = ys - 1; y >= start; y--) {
      table[cell(x, y)] = Math.max(best(x + 1, y), best(x, y + 1), score(x, y) + best(x + 1, y + 1));
    }
  }
  for (let x = start, y = start; x < xs && y < ys; ) {
    if (score(x, y) > 0 && best(x, y) === score(x, y) + best(x + 1, y + 1)) pairs.set(x++, y++);
    else if (best(x, y) === best(x + 1, y)) x++;
    else y++;
  }
  return pairs;
};

/** Pairs each element with what it became: itself, else the likest. One that only moved is left unpaired. */
const alignVersions = (before: ReadonlyArray<unknown>, after: ReadonlyArray<unknown>): Map<number, number> => {
  const was = before.map((item) => JSON.stringify(item));
  const is = after.map((item) => JSON.stringify(item));
  const [wasSet, isSet] = [new Set(was), new Set(is)];
  const likeness = (x: number, y: number): number => {
    if (was[x] === is[y]) return 1000;
    if (isSet.has(was[x] as string) || wasSet.has(is[y] as string)) return 0;
    const children = childrenOf(before[x]);
    const kept = children.filter(([key, child]) => sameData(child, getIn(after[y], [key])));
    return 1 + Math.floor((100 * kept.length) / (children.length || 1));
  };
  return align(before.length, after.length, likeness, 1000);
};

/** What must not be written, because the file holds a reference in its place. */
interface Hidden {
  /** A seen string, and how the file spells it. */
  readonly whole: Map<string, unknown>;
  /** What to look for inside other strings, and the reference to put there. A `SecretRef` has none. */
  readonly embedded: Map<string, string | undefined>;
}

const findHidden = (config: unknown, before: unknown, variables: Variables): Hidden => {
  const { whole, embedded }: Hidden = { whole: new Map(), embedded: new Map() };
  const hide = (value: unknown, spelling: unknown, reference?: string) => {
    if (typeof value !== "string" || value === "") return;
    if (!whole.has(value)) whole.set(value, spelling);
    if (value.length >= MIN_EMBEDDED_LENGTH || value === reference)
      embedded.set(value, embedded.get(value) ?? reference);
  };
  const visit = (written: unknown, seen: unknown): void => {
    const ref = asSecretRef(written);
    if (ref) hide(seen, written);
    if (ref?.source === "env") hide(variables[ref.id], written, `\${${ref.id}}`);
    if (typeof written === "string") {
      for (const name of variablesIn(written)) {
        const reference = `\${${name}}`;
        hide(fillText(reference, variables), reference, reference);
        // The variable may have changed since the config was seen.
        if (written === reference) hide(seen, reference, reference);
        else if (!whole.has(fillText(written, variables))) whole.set(fillText(written, variables), written);
      }
    }
    for (const [key, child] of childrenOf(written)) visit(child, getIn(seen, [key]));
  };
  visit(config, before);
  return { whole, embedded };
};

/** `text` with `${NAME}` in place of the first of `values` that it holds, and so on for what is left. */
const embed = (text: string, values: ReadonlyArray<readonly [string, string | undefined]>): string => {
  const [value, reference] = values.find(([value]) => text.includes(value)) ?? [];
  if (value === undefined) return escapeText(text);
  return text
    .split(value)
    .map((part) => embed(part, values))
    .join(reference ?? "");
};

/**
 * `config` is the file's value with its includes merged. All three are plain JSON data. With `isSpelt`, `before` and
 * `after` are themselves as written, so a reference in them is meant as one.
 */
export const planEdits = (
  config: unknown,
  before: unknown,
  after: unknown,
  variables: Variables,
  isSpelt = false,
): Either.Either<ReadonlyArray<Edit>, Issue> => {
  const hidden = findHidden(isSpelt ? {} : config, before, variables);
  const embedded = [...hidden.embedded].sort(([a], [b]) => b.length - a.length);
  const edits: Edit[] = [];
  const issues: Issue[] = [];

  // An unset variable is seen as its own reference, which gives nothing away.
  const showsHidden = (text: string) =>
    embedded.some(([value, reference]) => value !== reference && text.includes(value));

  const checkKey = (key: string, parent: Path) => {
    if (showsHidden(key)) {
      issues.push({ path: parent, message: "would get a key that shows a secret or a variable's value" });
    }
    return key;
  };

  const spell = (value: unknown, path: Path): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => spell(item, [...path, index]));
    if (isRecord(value)) {
      return Object.fromEntries(
        Object.entries(value).map(([key, child]) => [checkKey(key, path), spell(child, [...path, key])]),
      );
    }
    if (typeof value !== "string" || isSpelt) return value;
    if (hidden.whole.has(value)) return hidden.whole.get(value);
    const spelling = embed(value, embedded);
    if (fillText(spelling, variables) === value) return spelling;
    if (showsHidden(value)) {
      issues.push({ path, message: "would show a secret or a variable's value where no reference can stand for it" });
    }
    return escapeText(value);
  };

  /** What was seen may have more keys than are written, where defaults were filled in. */
  const readsAs = (written: unknown, seen: unknown): boolean => {
    if (isSpelt) return sameData(written, seen);
    if (typeof seen === "string") {
      if (typeof written !== "string") return asSecretRef(written) !== undefined;
      return fillText(written, variables) === seen || hidden.whole.get(seen) === written;
    }
    const alike = Array.isArray(written)
      ? Array.isArray(seen) && seen.length === written.length
      : isRecord(written) && isRecord(seen);
    return alike
      ? childrenOf(written).every(([key, child]) => readsAs(child, getIn(seen, [key])))
      : sameData(written, seen);
  };

  const changeList = (written: unknown[], was: unknown[], is: unknown[], path: Path) => {
    const conflict = () => void issues.push({ path, message: "was changed in the file since the config was read" });
    if (!readsAs(written, was)) {
      if (sameData(fillReferences(written, variables).value, is)) return;
      // Only its position tells which `SecretRef` a string came from.
      if (findSecretRefs(written).length > 0) return conflict();
    }
    const inFile = align(was.length, written.length, (x, y) => Number(readsAs(written[y], was[x])), 1);
    const became = alignVersions(was, is);
    const kept = new Set(became.values());
    const sources = [...inFile.keys()].sort((a, b) => Number(became.has(a)) - Number(became.has(b)) || b - a);

    // From the end, so that no edit shifts the index of a later one.
    let gap = written.length;
    let y = is.length - 1;
    const insertNew = () => {
      for (; y >= 0 && !kept.has(y); y--) {
        const found = sources.findIndex((x) => sameData(was[x], is[y]));
        const from = found < 0 ? undefined : (inFile.get(sources.splice(found, 1)[0] as number) as number);
        const spelling =
          from === undefined ? { value: spell(is[y], [...path, y]) } : { value: written[from], from: [...path, from] };
        edits.push({ op: "insert", path: [...path, gap], ...spelling });
      }
    };
    insertNew();
    for (let x = was.length - 1; x >= 0; x--) {
      const index = inFile.get(x);
      const next = became.has(x) ? is[y--] : undefined;
      if (index !== undefined) change(written[index], was[x], next, [...path, index]);
      else if (!sameData(was[x], next)) return conflict();
      gap = index ?? gap;
      insertNew();
    }
  };

  const change = (written: unknown, was: unknown, is: unknown, path: Path): void => {
    if (sameData(was, is)) return;
    if (is === undefined) {
      if (written !== undefined) edits.push({ op: "remove", path });
    } else if (Array.isArray(is) && Array.isArray(written) && Array.isArray(was ?? [])) {
      changeList(written, (was ?? []) as unknown[], is, path);
    } else if (isRecord(is) && (isRecord(written) ? isRecord(was ?? {}) : written === undefined && isRecord(was))) {
      for (const key of new Set([...Object.keys(was ?? {}), ...Object.keys(is)])) {
        const [child, count] = [getIn(written, [key]), edits.length];
        change(child, getIn(was, [key]), getIn(is, [key]), [...path, key]);
        if (child === undefined && edits.length > count) checkKey(key, path);
      }
    } else {
      const value = spell(is, path);
      if (!sameData(value, written)) edits.push({ op: "set", path, value });
    }
  };

  change(config, before, after, []);
  // The shallowest issue, since the path of a deeper one may pass through the very key that must not be shown.
  const [issue] = issues.sort((a, b) => a.path.length - b.path.length);
  return issue ? Either.left(issue) : Either.right(edits);
};
