/** Gemini takes a small part of JSON Schema: no references, no unions, few constraints, and only strings in enums. */
import { isRecord } from "../../../../../domain/data.js";
import { uniqueStrings } from "../../coerce/lists.js";
import { asNonArrayRecord } from "../../coerce/records.js";
import { keepFields, mapFields } from "../fields.js";
import { admitsOnlyNull, literalsOf, notesOf, type Schema } from "./walk.js";

export const GEMINI_UNSUPPORTED_SCHEMA_KEYWORDS: ReadonlySet<string> = new Set([
  "$defs",
  "$id",
  "$ref",
  "$schema",
  "additionalProperties",
  "definitions",
  "examples",
  "format",
  "maximum",
  "maxItems",
  "maxLength",
  "maxProperties",
  "minimum",
  "minItems",
  "minLength",
  "minProperties",
  "multipleOf",
  "not",
  "pattern",
  "patternProperties",
  "uniqueItems",
  "~optional",
]);

interface Scope {
  definitions: Schema;
  /** The references being inlined, by which a cycle is found. */
  open: readonly string[];
}

const inline = (schema: Schema, ref: string, scope: Scope): unknown => {
  if (scope.open.includes(ref)) return {};
  const name = /^#\/(?:\$defs|definitions)\/(.+)$/.exec(ref)?.[1]?.replaceAll("~1", "/").replaceAll("~0", "~");
  const target = name !== undefined && Object.hasOwn(scope.definitions, name) ? scope.definitions[name] : {};
  const cleaned = clean(target, { ...scope, open: [...scope.open, ref] });
  return isRecord(cleaned) ? { ...cleaned, ...notesOf(schema) } : cleaned;
};

const isSingleLiteral = (variant: unknown): variant is Schema =>
  isRecord(variant) && typeof variant.type === "string" && literalsOf(variant)?.length === 1;

/** A union that loses nothing but `null` as one schema: a list of literals, or a single variant. */
const simplify = (variants: readonly unknown[]): Schema | undefined => {
  const [head] = variants;
  if (!isRecord(head)) return undefined;
  if (variants.every(isSingleLiteral) && variants.every((variant) => variant.type === head.type)) {
    return { type: head.type, enum: variants.flatMap((variant) => literalsOf(variant) ?? []) };
  }
  return variants.length === 1 ? head : undefined;
};

/** Any other union keeps only its first variant's type. */
const approximate = (variants: readonly unknown[]): Schema | undefined => {
  const schemas = variants.filter(isRecord);
  const [head] = schemas;
  if (!head || schemas.length === 1) return head;
  const types = new Set(schemas.map((variant) => variant.type).filter(Boolean));
  const type = types.size === 1 ? [...types][0] : head.type;
  return type ? { type } : {};
};

const cleanKeywords = (schema: Schema, scope: Scope): Schema => {
  const cleaned = keepFields(
    schema,
    (key) => !GEMINI_UNSUPPORTED_SCHEMA_KEYWORDS.has(key) && key !== "const" && key !== "enum",
  );
  const literals = (literalsOf(schema) ?? []).filter((value) => value !== null && typeof value !== "object");
  if (literals.length > 0) cleaned.enum = uniqueStrings(literals.map(String));
  if (Array.isArray(schema.type)) {
    const types = schema.type.filter((type) => type !== "null");
    cleaned.type = types.length === 1 ? types[0] : types;
  }
  if ("properties" in schema) {
    cleaned.properties = mapFields(asNonArrayRecord(schema.properties), (property) => clean(property, scope));
  }
  for (const key of ["items", "allOf"]) if (key in schema) cleaned[key] = clean(schema[key], scope);

  const { properties } = cleaned;
  if (Array.isArray(schema.required)) {
    const isKnown = (name: string): boolean =>
      isRecord(properties) ? Object.hasOwn(properties, name) : cleaned.type !== "object";
    const required = schema.required.filter(isKnown);
    if (required.length > 0) cleaned.required = required;
    else delete cleaned.required;
  }
  return cleaned;
};

const clean = (schema: unknown, outer: Scope): unknown => {
  if (Array.isArray(schema)) return schema.map((item) => clean(item, outer));
  if (!isRecord(schema)) return schema;
  const definitions = {
    ...outer.definitions,
    ...asNonArrayRecord(schema.$defs),
    ...asNonArrayRecord(schema.definitions),
  };
  const scope = { ...outer, definitions };
  if (typeof schema.$ref === "string") return inline(schema, schema.$ref, scope);

  const keyword = ["anyOf", "oneOf"].find((key) => Array.isArray(schema[key]));
  if (!keyword) return cleanKeywords(schema, scope);
  const variants = (schema[keyword] as unknown[])
    .filter((variant) => !admitsOnlyNull(variant))
    .map((variant) => clean(variant, scope));
  const single = simplify(variants) ?? approximate(variants);
  return single ? { ...single, ...notesOf(schema) } : cleanKeywords({ ...schema, [keyword]: variants }, scope);
};

export const cleanSchemaForGemini = (schema: unknown): unknown => clean(schema, { definitions: {}, open: [] });
