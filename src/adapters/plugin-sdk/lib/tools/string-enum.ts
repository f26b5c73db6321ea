import type { TOptional, TUnsafe } from "typebox";

interface Options<Value> {
  description?: string;
  title?: string;
  default?: Value;
  deprecated?: boolean;
}

/**
 * One of some strings, as a flat `enum`: several model providers refuse the `anyOf` that a union of literals gives.
 * It is marked for both `typebox` and `@sinclair/typebox`, in ways that JSON leaves out, so that neither is loaded.
 */
export const stringEnum = <const Values extends readonly string[]>(
  values: Values,
  options: Options<Values[number]> = {},
): TUnsafe<Values[number]> => {
  const list = Object.values(values ?? []).filter((value) => typeof value === "string");
  const schema = {
    type: "string",
    ...(list.length > 0 && { enum: list }),
    ...options,
    [Symbol.for("TypeBox.Kind")]: "Unsafe",
  };
  return mark(schema, "~kind", list.length > 0 ? "Enum" : "String") as TUnsafe<Values[number]>;
};

export const optionalStringEnum = <const Values extends readonly string[]>(
  values: Values,
  options?: Options<Values[number]>,
): TOptional<TUnsafe<Values[number]>> => {
  const schema = Object.assign(stringEnum(values, options), { [Symbol.for("TypeBox.Optional")]: "Optional" });
  return mark(schema, "~optional", true) as TOptional<TUnsafe<Values[number]>>;
};

const mark = (schema: object, key: string, value: unknown): unknown =>
  Object.defineProperty(schema, key, { value, writable: true, configurable: true });
