import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import { isRecord } from "../../domain/data.js";
import { messageOf } from "../../domain/text.js";
import { Schemas, type Validator } from "../../services/ports/schemas.js";

type Use = Parameters<Schemas["Type"]["compile"]>[1];

/** Tool factories make their schemas anew for every call, so compiled schemas are also kept by their text. */
const MAX_KEPT_BY_TEXT = 2_000;

const EFFECT_SCHEMA = Symbol.for("effect/Schema");
const LEGACY_EFFECT_SCHEMA = Symbol.for("@effect/schema/Schema");

/** An Effect schema runs its author's code, and a value that makes that code throw is refused. */
const total = (validator: Validator): Validator => ({
  ...validator,
  check: (value) => {
    try {
      return validator.check(value);
    } catch (thrown) {
      return Either.left([{ path: [], message: `could not be checked: ${messageOf(thrown)}` }]);
    }
  },
});

/** Each engine is imported when the first schema of its kind turns up. */
export const makeSchemas = (loadJsonSchema = () => import("./json-schema.js")): Schemas["Type"] => {
  const byText = new Map<string, Validator>();
  const byObject: Record<Use, WeakMap<object, Validator>> = {
    config: new WeakMap(),
    parameters: new WeakMap(),
    output: new WeakMap(),
  };

  const compileText = async (text: string, useDefaults: boolean): Promise<Validator> => {
    const key = `${useDefaults} ${text}`;
    const validator = byText.get(key) ?? (await loadJsonSchema()).compileJsonSchema(text, useDefaults);
    if (byText.size >= MAX_KEPT_BY_TEXT) byText.clear();
    byText.set(key, validator);
    return validator;
  };

  const compile = async (schema: object, use: Use): Promise<Validator> => {
    if (EFFECT_SCHEMA in schema)
      return total((await import("./effect-schema.js")).compileEffectSchema(schema, use === "output"));
    if (LEGACY_EFFECT_SCHEMA in schema) {
      return total((await import("./legacy-effect-schema.js")).compileLegacyEffectSchema(schema, use === "output"));
    }
    // Read as JSON Schema, another library's object would accept anything.
    if (!isRecord(schema) || typeof schema.parse === "function")
      throw new Error("it is not JSON Schema, TypeBox or an Effect schema");
    return compileText(JSON.stringify(schema), use === "config");
  };

  return {
    compile: (schema, use) =>
      Effect.suspend(() => {
        if (schema === null || (typeof schema !== "object" && typeof schema !== "function"))
          return Effect.fail("it is not an object");
        const known = byObject[use].get(schema);
        if (known) return Effect.succeed(known);
        return Effect.tap(Effect.tryPromise({ try: () => compile(schema, use), catch: messageOf }), (validator) => {
          byObject[use].set(schema, validator);
        });
      }),
  };
};

export const schemasLayer: Layer.Layer<Schemas> = Layer.sync(Schemas, () => makeSchemas());
