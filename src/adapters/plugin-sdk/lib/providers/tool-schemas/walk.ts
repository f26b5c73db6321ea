import { isRecord } from "../../../../../domain/data.js";
import { keepFields, mapFields } from "../fields.js";

export type Schema = Record<string, unknown>;

/** Keywords whose value is a schema, or a list of them. */
const NESTED = new Set([
  "additionalItems",
  "additionalProperties",
  "allOf",
  "anyOf",
  "contains",
  "contentSchema",
  "else",
  "if",
  "items",
  "not",
  "oneOf",
  "prefixItems",
  "propertyNames",
  "then",
  "unevaluatedItems",
  "unevaluatedProperties",
]);

/** Keywords whose value holds schemas under names, which are never keywords themselves. */
const NAMED = new Set(["$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties", "properties"]);

/** A copy of `schema` with each direct subschema mapped. `step` is its path, such as `.properties.a` or `.anyOf[0]`. */
export const mapSubschemas = (schema: Schema, map: (child: Schema, step: string) => unknown): Schema => {
  const visit = (value: unknown, step: string): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => visit(item, `${step}[${index}]`));
    return isRecord(value) ? map(value, step) : value;
  };
  return mapFields(schema, (value, keyword) => {
    if (NESTED.has(keyword)) return visit(value, `.${keyword}`);
    if (!NAMED.has(keyword) || !isRecord(value)) return value;
    return mapFields(value, (child, name) => visit(child, `.${keyword}.${name}`));
  });
};

/** The path of each use of the keywords. A property that is named like one does not count. */
export const findUnsupportedSchemaKeywords = (
  schema: unknown,
  path: string,
  keywords: ReadonlySet<string>,
): string[] => {
  const find = (value: unknown, step: string): string[] => findUnsupportedSchemaKeywords(value, path + step, keywords);
  if (Array.isArray(schema)) return schema.flatMap((item, index) => find(item, `[${index}]`));
  if (!isRecord(schema)) return [];
  const { properties, ...rest } = schema;
  return [
    ...Object.entries(isRecord(properties) ? properties : {}).flatMap(([name, child]) =>
      find(child, `.properties.${name}`),
    ),
    ...Object.entries(rest).flatMap(([key, value]) => [
      ...(keywords.has(key) ? [`${path}.${key}`] : []),
      ...find(value, `.${key}`),
    ]),
  ];
};

const isOnly = (list: unknown, value: unknown): boolean =>
  Array.isArray(list) && list.length === 1 && list[0] === value;

export const admitsOnlyNull = (schema: unknown): boolean =>
  isRecord(schema) &&
  (schema.type === "null" || schema.const === null || isOnly(schema.type, "null") || isOnly(schema.enum, null));

/** What a schema says to the reader, without what it demands. */
export const notesOf = (schema: Schema): Schema =>
  keepFields(schema, (key, value) => ["description", "title", "default"].includes(key) && value !== undefined);

/** The values that a `const` or an `enum` allows. */
export const literalsOf = (schema: Schema): unknown[] | undefined => {
  if ("const" in schema) return [schema.const];
  return Array.isArray(schema.enum) ? schema.enum : undefined;
};

/** A property that is named like one of the keywords stays. */
export const stripUnsupportedSchemaKeywords = (schema: unknown, keywords: ReadonlySet<string>): unknown => {
  const strip = (child: unknown): unknown => stripUnsupportedSchemaKeywords(child, keywords);
  if (Array.isArray(schema)) return schema.map(strip);
  return isRecord(schema) ? keepFields(mapSubschemas(schema, strip), (keyword) => !keywords.has(keyword)) : schema;
};
