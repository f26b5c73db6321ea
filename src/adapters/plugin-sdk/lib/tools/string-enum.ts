import type { TOptional, TUnsafe } from "typebox";
import { asTypebox, optional } from "./typebox-marks.js";

interface Options<Value> {
  description?: string;
  title?: string;
  default?: Value;
  deprecated?: boolean;
}

/** One of some strings, as a flat `enum`: several model providers refuse the `anyOf` that a union of literals gives. */
export const stringEnum = <const Values extends readonly string[]>(
  values: Values,
  options: Options<Values[number]> = {},
): TUnsafe<Values[number]> => {
  const list = Object.values(values ?? []).filter((value) => typeof value === "string");
  const schema = { type: "string", ...(list.length > 0 && { enum: list }), ...options };
  return asTypebox(schema, list.length > 0 ? "Enum" : "String");
};

export const optionalStringEnum = <const Values extends readonly string[]>(
  values: Values,
  options?: Options<Values[number]>,
): TOptional<TUnsafe<Values[number]>> => optional(stringEnum(values, options));
