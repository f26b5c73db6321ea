import * as JSONSchema from "effect/JSONSchema";
import * as Schema from "effect/Schema";
import { decode } from "../../domain/decode.js";
import type { Validator } from "../../services/ports/schemas.js";

/** Checks with the schema itself, so that refinements which JSON Schema cannot express still hold. */
export const compileEffectSchema = (given: unknown, decodedSide: boolean): Validator => {
  const schema = decodedSide ? Schema.typeSchema(given as Schema.Schema<unknown>) : (given as Schema.Schema<unknown>);
  return { jsonSchema: { ...JSONSchema.make(schema) }, decodes: true, check: (value) => decode(schema, value) };
};
