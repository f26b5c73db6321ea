import * as ArrayFormatter from "@effect/schema/ArrayFormatter";
import * as JSONSchema from "@effect/schema/JSONSchema";
import * as Schema from "@effect/schema/Schema";
import * as Either from "effect/Either";
import { toIssues } from "../../domain/decode.js";
import type { Validator } from "../../services/ports/schemas.js";

/** `@effect/schema` has its own adapter, because `effect/JSONSchema` silently drops the constraints of its schemas. */
export const compileLegacyEffectSchema = (given: unknown, decodedSide: boolean): Validator => {
  const schema = decodedSide ? Schema.typeSchema(given as Schema.Schema<unknown>) : (given as Schema.Schema<unknown>);
  const decode = Schema.decodeUnknownEither(schema, { errors: "all" });
  return {
    jsonSchema: { ...JSONSchema.make(schema) },
    decodes: true,
    check: (value) => Either.mapLeft(decode(value), (error) => toIssues(ArrayFormatter.formatErrorSync(error))),
  };
};
