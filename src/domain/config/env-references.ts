import { isRecord, type Path } from "../data.js";

export type Variables = Readonly<Record<string, string | undefined>>;

interface UnresolvedReference {
  readonly path: Path;
  readonly variable: string;
}

/** `${NAME}`, or `$${NAME}`, which stands for that text itself. */
const REFERENCE = /(\$?)\$\{([A-Z_][A-Z0-9_]*)\}/g;

/** One pass: a variable's own value is never searched. An unset or empty variable leaves its reference standing. */
export const fillText = (text: string, variables: Variables, onUnresolved?: (variable: string) => void): string =>
  text.replace(REFERENCE, (written, escaped: string, name: string) => {
    if (escaped) return written.slice(1);
    if (!variables[name]) onUnresolved?.(name);
    return variables[name] || written;
  });

/** The variables that `text` refers to. */
export const variablesIn = (text: string): ReadonlyArray<string> =>
  [...text.matchAll(REFERENCE)].flatMap(([, escaped, name]) => (escaped ? [] : [name as string]));

/** What `text` says by itself, with `gap` in the place of each reference. */
export const withoutReferences = (text: string, gap = ""): string =>
  text.replace(REFERENCE, (written, escaped: string) => (escaped ? written.slice(1) : gap));

/** What to write so that `text` is read back as it is. */
export const escapeText = (text: string): string => text.replace(REFERENCE, (written) => `$${written}`);

/** A copy of `config` with the references in its strings filled in. Keys are left alone. */
export const fillReferences = <T>(
  config: T,
  variables: Variables,
): { readonly value: T; readonly unresolved: ReadonlyArray<UnresolvedReference> } => {
  const unresolved: UnresolvedReference[] = [];
  const fill = (value: unknown, path: Path): unknown => {
    if (typeof value === "string") return fillText(value, variables, (variable) => unresolved.push({ path, variable }));
    if (Array.isArray(value)) return value.map((item, index) => fill(item, [...path, index]));
    // An embedder's config may hold a Date or the like, which a copy of its keys would ruin.
    if (!isRecord(value) || Object.prototype.toString.call(value) !== "[object Object]") return value;
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, fill(child, [...path, key])]));
  };
  return { value: fill(config, []) as T, unresolved };
};
