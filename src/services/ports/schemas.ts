import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Either from "effect/Either";
import type { JsonSchemaObject } from "../../domain/contract/values.js";
import type { Issue } from "../../domain/data.js";

export interface Validator {
  readonly jsonSchema: JsonSchemaObject;
  /** Gives the value as the schema's author expects it: an Effect schema decodes it. The input is never changed. */
  readonly check: (value: unknown) => Either.Either<unknown, ReadonlyArray<Issue>>;
  /** An Effect schema's decoded value may differ from its input. */
  readonly decodes: boolean;
}

/** Port: the schemas that plugins bring, in JSON Schema of any draft, TypeBox, `effect/Schema` or `@effect/schema`. */
export class Schemas extends Context.Tag("chela/Schemas")<
  Schemas,
  {
    /**
     * Fails with the reason why the schema is unusable. Unknown keywords and formats are ignored. For `config`, the
     * checked value gains the schema's defaults; for `output`, an Effect schema describes the decoded side.
     */
    readonly compile: (schema: unknown, use: "config" | "parameters" | "output") => Effect.Effect<Validator, string>;
  }
>() {}
