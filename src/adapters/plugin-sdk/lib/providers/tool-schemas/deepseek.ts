/** DeepSeek's API refuses unions, so each becomes the one schema that keeps the most of it. */
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../../../../domain/data.js";
import { uniqueValues } from "../../coerce/lists.js";
import { asNonArrayRecord } from "../../coerce/records.js";
import { keepFields, mapFields } from "../fields.js";
import { admitsOnlyNull, literalsOf, notesOf, type Schema } from "./walk.js";

export const DEEPSEEK_UNSUPPORTED_SCHEMA_KEYWORDS: ReadonlySet<string> = new Set(["anyOf", "oneOf"]);

const LITERAL_OR_NOTE = ["const", "enum", "description", "title", "default"];
const constraintsOf = (schema: Schema): Schema => keepFields(schema, (key) => !LITERAL_OR_NOTE.includes(key));

/** Where variants give one property different literals, as they do a discriminator, it allows them all. */
const mergeProperty = (earlier: unknown, later: unknown): unknown => {
  if (!isRecord(earlier) || !isRecord(later) || isDeepStrictEqual(earlier, later)) return earlier;
  const [left, right] = [literalsOf(earlier), literalsOf(later)];
  if (!left || !right || !isDeepStrictEqual(constraintsOf(earlier), constraintsOf(later))) return earlier;
  return { ...keepFields(earlier, (key) => key !== "const"), enum: uniqueValues([...left, ...right]) };
};

const takesUndeclared = (variant: Schema, name: string): boolean =>
  !Object.hasOwn(asNonArrayRecord(variant.properties), name) &&
  (variant.additionalProperties !== false ||
    Object.keys(asNonArrayRecord(variant.patternProperties)).some((pattern) => new RegExp(pattern).test(name)));

/** Has the properties of every variant, and requires those that they all require. */
const mergeObjects = (variants: readonly Schema[]): Schema => {
  const properties = new Map<string, unknown>();
  for (const [name, property] of variants.flatMap((variant) => Object.entries(asNonArrayRecord(variant.properties)))) {
    properties.set(name, properties.has(name) ? mergeProperty(properties.get(name), property) : property);
  }
  // One variant's demands on a property must not refuse a value that another variant lets through.
  for (const [name, property] of properties) {
    if (variants.some((variant) => takesUndeclared(variant, name))) {
      properties.set(name, notesOf(asNonArrayRecord(property)));
    }
  }
  const required = variants
    .map((variant) => (Array.isArray(variant.required) ? variant.required : []))
    .reduce((common, names) => common.filter((name) => names.includes(name)));
  return { type: "object", properties: Object.fromEntries(properties), ...(required.length > 0 && { required }) };
};

const mergeVariants = (variants: readonly unknown[]): Schema | undefined => {
  if (variants.length === 0 || !variants.every(isRecord)) return undefined;
  const areObjects = variants.every((variant) => variant.type === "object" && isRecord(variant.properties));
  return areObjects ? mergeObjects(variants) : undefined;
};

const collapse = (variants: readonly unknown[], outer: Schema): Schema => {
  const present = variants.filter((variant) => !admitsOnlyNull(variant));
  const constants = present.map((variant) => asNonArrayRecord(variant).const);
  const whole = present.length === 1 ? present[0] : mergeVariants(present);
  const chosen = whole ?? present[0] ?? variants[0];
  if (!isRecord(chosen)) return outer;
  const schema: Schema =
    constants.length > 1 && constants.every((value) => typeof value === "string")
      ? { ...outer, type: "string", enum: constants }
      : { ...chosen, ...outer };
  if (present.length === variants.length) return schema;
  return whole && schema.type === "object" ? { ...schema, type: ["object", "null"] } : { ...schema, nullable: true };
};

export const cleanSchemaForDeepSeek = (schema: unknown): unknown => {
  if (Array.isArray(schema)) return schema.map(cleanSchemaForDeepSeek);
  if (!isRecord(schema)) return schema;
  const cleaned = mapFields(schema, cleanSchemaForDeepSeek);
  const keyword = [...DEEPSEEK_UNSUPPORTED_SCHEMA_KEYWORDS].find((key) => Array.isArray(cleaned[key]));
  if (!keyword) return cleaned;
  const { [keyword]: variants, ...outer } = cleaned;
  return collapse(variants as unknown[], outer);
};
