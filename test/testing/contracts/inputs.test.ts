import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Schema from "effect/Schema";
import { Type } from "typebox";
import { expect, it } from "vitest";
import { makeSchemas } from "../../../src/adapters/schema/layer.js";
import { inputsFor } from "../../../src/adapters/testing/contracts/tools/inputs.js";
import { fc } from "../../support/property.js";

const of = (value, more = {}) => ({ type: "object", required: ["v"], properties: { v: value }, ...more });
const FORMATS = "date-time date time duration email hostname ipv4 ipv6 uri uuid regex byte json-pointer".split(" ");
const node = {
  type: "object",
  required: ["kids"],
  properties: { kids: { type: "array", items: { $ref: "#/$defs/n" } } },
};

const sample = async (schema) => {
  const { jsonSchema, check } = await Effect.runPromise(makeSchemas().compile(schema, "parameters"));
  const made: any[] = fc.sample(inputsFor(jsonSchema), { seed: 1, numRuns: 100 });
  return made.filter((input) => Either.isRight(check(input)));
};

it.each<any>([
  ...FORMATS.map((format) => of({ type: "string", format })),
  ...["^[A-Z]{3}-\\d{4}$", "^(?!x)\\w+\\b$", "^\\p{Lu}\\p{L}+$", "^https://", "^/\\w+$", "\\.md$"].map((pattern) =>
    of({ type: "string", pattern }),
  ),
  of({ type: "string", minLength: 500, maxLength: 501 }),
  of({ type: "string", pattern: "^[a-f0-9]+$", minLength: 32, maxLength: 32 }),
  of({ type: "number", exclusiveMinimum: 0, exclusiveMaximum: 0.001 }),
  of({ type: "integer", minimum: 5, exclusiveMinimum: true, maximum: 7 }),
  of({ type: "integer", minimum: 1e12 }),
  of({ type: "number", multipleOf: 0.05, minimum: 1 }),
  of({ type: ["string", "null"] }),
  of({ type: "array", items: { enum: [1, 2, 3] }, uniqueItems: true, minItems: 1 }),
  of({ type: "array", items: [{ type: "string" }, { type: "integer" }], additionalItems: false, minItems: 2 }),
  of({ type: "array", prefixItems: [{ const: 1 }], items: { type: "boolean" }, minItems: 3 }),
  of({ type: "array", contains: { const: 9 } }),
  of({
    type: "object",
    patternProperties: { "^x\\d$": { type: "integer" } },
    additionalProperties: false,
    minProperties: 1,
  }),
  of({ $ref: "#/$defs/n" }, { $defs: { n: node } }),
  of({ $ref: "#/definitions/a~1b" }, { definitions: { "a/b": { const: 4 } } }),
  of({ $ref: "#it" }, { $defs: { a: { $anchor: "it", const: 4 } } }),
  { allOf: [of({ type: "integer", minimum: 500 }), of({ maximum: 502 })] },
  { oneOf: [of({ const: "a" }), of({ const: "b" })] },
  Type.Object({ a: Type.Union([Type.Literal("x"), Type.Integer()]), r: Type.Record(Type.String(), Type.Number()) }),
  Schema.Struct({ n: Schema.Int.pipe(Schema.between(3, 9)), u: Schema.UUID, t: Schema.NonEmptyTrimmedString }),
])("makes mostly valid input for %j", async (schema) => {
  expect((await sample(schema)).length).toBeGreaterThan(60);
});

it("reaches both bounds, and leaves out what is optional", async () => {
  const made = await sample({ type: "object", properties: { v: { type: "integer", minimum: 3, maximum: 9000 } } });
  expect(made.map(({ v }) => v)).toEqual(expect.arrayContaining([3, 9000, undefined]));
});

it("makes no string that leads out of a folder or means something to a shell", async () => {
  for (const pattern of [undefined, "^.+$"])
    for (const { v } of await sample(of({ type: "string", pattern }))) expect(v).not.toMatch(/^[/~]|\.\.|[*;&|<>`$]/);
});
