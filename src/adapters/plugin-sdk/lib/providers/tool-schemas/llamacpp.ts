/** llama.cpp compiles a schema into a grammar, which fails on most patterns and on long bounded repeats. */
import { isRecord } from "../../../../../domain/data.js";
import { keepFields } from "../fields.js";
import { mapSubschemas } from "./walk.js";

const REPEAT_LIMIT = 2000;

const breaksGrammar = (keyword: string, value: unknown): boolean =>
  keyword === "pattern" || (keyword === "maxLength" && typeof value === "number" && value >= REPEAT_LIMIT);

export const cleanSchemaForLlamacppGbnf = (schema: unknown): unknown =>
  isRecord(schema)
    ? keepFields(mapSubschemas(schema, cleanSchemaForLlamacppGbnf), (keyword, value) => !breaksGrammar(keyword, value))
    : schema;

export const findLlamacppGbnfSchemaViolations = (schema: unknown, path: string): string[] => {
  if (!isRecord(schema)) return [];
  const found = Object.keys(keepFields(schema, breaksGrammar)).map((keyword) => `${path}.${keyword}`);
  mapSubschemas(schema, (child, step) => found.push(...findLlamacppGbnfSchemaViolations(child, path + step)));
  return found;
};
