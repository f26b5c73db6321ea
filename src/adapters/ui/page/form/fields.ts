/** Which field shows a part of a value. A schema is read one level at a time, so it may be endless, and of any shape. */
import { maskSecrets } from "../../../../domain/config/masking.js";
import { childrenOf, getIn, isRecord, isText, listIn, type Path, sameData, textsIn } from "../../../../domain/data.js";
import { isSecretSchema, localTarget } from "../../../../domain/json-schema.js";

type Schema = Readonly<Record<string, unknown>>;

interface Choice {
  readonly label: string;
  readonly value: unknown;
}

export interface Member {
  readonly key: string;
  readonly schema: unknown;
  readonly isRequired: boolean;
}

type Control =
  | { readonly kind: "text" | "number" | "json" }
  | { readonly kind: "choice"; readonly choices: ReadonlyArray<Choice> }
  | { readonly kind: "list"; readonly item: unknown }
  /** `rest` is the schema of keys that the user names. */
  | { readonly kind: "object"; readonly members: ReadonlyArray<Member>; readonly rest: Schema | undefined };

export type Field = Control & {
  readonly label: string;
  readonly help: string | undefined;
  readonly limits: string;
  readonly placeholder: string | undefined;
  readonly isSecret: boolean;
  readonly isAdvanced: boolean;
  readonly order: number;
  /** The schema allows values that this control cannot give. */
  readonly isMixed: boolean;
};

export interface Source {
  /** The whole schema, in which references are looked up. */
  readonly schema: unknown;
  /** A manifest's `uiHints`. */
  readonly hints?: unknown;
  /** The text that stands for a stored secret. */
  readonly mask?: string;
}

const recordIn = (value: unknown): Schema => (isRecord(value) ? value : {});
const shown = (value: unknown): string => (isText(value) ? value : JSON.stringify(value));

/** With its `$ref` and `allOf` folded in. No schema is entered twice, which ends cycles. */
const flatten = (root: unknown, schema: unknown, seen: Set<unknown>): Schema => {
  if (!isRecord(schema) || seen.has(schema)) return {};
  seen.add(schema);
  const parts = [localTarget(root, schema.$ref), ...listIn(schema.allOf)].map((part) => flatten(root, part, seen));
  const all = [...parts, schema];
  return {
    ...Object.fromEntries(all.flatMap((part) => Object.entries(part))),
    properties: Object.fromEntries(all.flatMap((part) => Object.entries(recordIn(part.properties)))),
    required: all.flatMap((part) => textsIn(part.required)),
  };
};

const hasMembers = (schema: Schema): boolean => childrenOf(schema.properties).length > 0;

/** The alternatives of a schema, each of one type. A union beside `properties` only narrows them. */
const branchesOf = (root: unknown, schema: Schema, seen: Set<unknown>): ReadonlyArray<Schema> => {
  const { anyOf, oneOf, type, nullable } = schema;
  const union = hasMembers(schema) ? [] : listIn(anyOf ?? oneOf);
  if (union.length > 0) {
    return union.flatMap((member) => branchesOf(root, { type, ...flatten(root, member, seen) }, seen));
  }
  if ("const" in schema || Array.isArray(schema.enum)) return [schema];
  return [type, nullable === true ? "null" : []].flat().map((one) => ({ ...schema, type: one }));
};

const choicesOf = (branch: Schema): ReadonlyArray<Choice> | undefined => {
  if ("const" in branch)
    return [{ value: branch.const, label: shown(isText(branch.title) ? branch.title : branch.const) }];
  const values = branch.enum ?? (branch.type === "boolean" ? [true, false] : branch.type === "null" && [null]);
  return Array.isArray(values) ? values.map((value) => ({ value, label: shown(value) })) : undefined;
};

const controlOf = (branch: Schema, isRoot: boolean): Control => {
  const { type = hasMembers(branch) ? "object" : undefined, items } = branch;
  if (type === "string") return { kind: "text" };
  if (type === "number" || type === "integer") return { kind: "number" };
  if (type === "array" && isRecord(items) && !branch.prefixItems) return { kind: "list", item: items };
  const patterns = Object.values(recordIn(branch.patternProperties));
  const rest = [branch.additionalProperties, patterns.length > 1 ? {} : patterns[0]].find(isRecord);
  if (type !== "object" || !(isRoot || rest || hasMembers(branch))) return { kind: "json" };
  const required = textsIn(branch.required);
  const members = Object.entries(recordIn(branch.properties));
  return {
    kind: "object",
    members: members.map(([key, schema]) => ({ key, schema, isRequired: required.includes(key) })),
    rest,
  };
};

const holds = (control: Control, value: unknown, mask: string | undefined): boolean => {
  if (control.kind === "choice") return control.choices.some((choice) => sameData(choice.value, value));
  return {
    text: typeof value === "string",
    number: typeof value === "number" || value === mask,
    list: Array.isArray(value),
    object: isRecord(value),
    json: true,
  }[control.kind];
};

/** A hint's key is a dotted path, in which `*` and `[]` stand for any member. The exact one comes first. */
const hintAt = (hints: unknown, path: Path): Schema => {
  const matches = ([pattern]: readonly [unknown, unknown]): boolean => {
    const steps = String(pattern).replaceAll("[]", ".*").split(".");
    return steps.length === path.length && steps.every((step, at) => step === "*" || step === String(path[at]));
  };
  return recordIn(getIn(hints, [path.join(".")]) ?? childrenOf(hints).find(matches)?.[1]);
};

const wouldBeHidden = (key: string | number): boolean =>
  getIn(maskSecrets({ [key]: "text" }, [], String), [String(key)]) !== "text";

const LIMITS = {
  minimum: "at least #",
  exclusiveMinimum: "above #",
  maximum: "at most #",
  exclusiveMaximum: "below #",
  multipleOf: "in steps of #",
  minLength: "length at least #",
  maxLength: "length at most #",
  minItems: "at least # in the list",
  maxItems: "at most # in the list",
  format: "format: #",
  pattern: "matches #",
};

const limitsOf = (schema: Schema): string =>
  Object.entries(LIMITS)
    .flatMap(([keyword, words]) => {
      const limit = schema[keyword];
      return typeof limit === "number" || isText(limit) ? words.replace("#", () => String(limit)) : [];
    })
    .join(", ");

/** The field for `value`, which stands at `path` and is described by `schema`. What no other can hold is shown as JSON. */
export const fieldOf = (source: Source, schema: unknown, path: Path, value?: unknown): Field => {
  const seen = new Set<unknown>();
  const own = flatten(source.schema, schema, seen);
  const branches = branchesOf(source.schema, own, seen);
  const open = branches.filter((branch) => !choicesOf(branch));
  const controls =
    open.length === 0
      ? [{ kind: "choice", choices: branches.flatMap((branch) => choicesOf(branch) ?? []) } as const]
      : open.map((branch) => controlOf(branch, path.length === 0));
  // Of two kinds of object or list, nothing tells which is meant.
  const isSole = ({ kind }: Control): boolean =>
    !["object", "list"].includes(kind) || controls.filter((other) => other.kind === kind).length === 1;
  const fitting = controls.filter((one) => isSole(one) && (value === undefined || holds(one, value, source.mask)));
  const control = fitting.find(({ kind }) => kind === "text") ?? fitting[0] ?? { kind: "json" };

  const notes: Schema = { ...open[controls.indexOf(control)], ...own };
  const hint = hintAt(source.hints, path);
  const key = path.at(-1) ?? "Value";
  // What will be hidden once it is saved is hidden while it is typed.
  const looksSecret = source.mask !== undefined && control.kind === "text" && wouldBeHidden(key);
  return {
    ...control,
    label: typeof key === "number" ? `Item ${key + 1}` : ([hint.label, notes.title].find(isText) ?? shown(key)),
    help: [hint.help, hint.description, notes.description].find(isText),
    limits: limitsOf(notes),
    placeholder: notes.default === undefined ? [hint.placeholder].find(isText) : `Default: ${shown(notes.default)}`,
    isSecret: hint.sensitive === true || isSecretSchema(notes) || looksSecret,
    isAdvanced: hint.advanced === true,
    order: typeof hint.order === "number" ? hint.order : Number.MAX_SAFE_INTEGER,
    isMixed: open.length > 0 && branches.length > 1,
  };
};
