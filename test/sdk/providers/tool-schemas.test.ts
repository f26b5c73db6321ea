import { expect, it } from "vitest";
import { buildProviderToolCompatFamilyHooks as hooks } from "../../../src/adapters/plugin-sdk/provider-tools.js";
import { fc } from "../../support/property.js";

const context = (parameters, more = {}) => ({
  provider: "openai",
  modelApi: "openai-responses",
  tools: [{ name: "t", parameters }],
  ...more,
});
const normalize = (family, parameters, more?) =>
  hooks(family).normalizeToolSchemas(context(parameters, more))[0]?.parameters;
const [text, none] = [{ type: "string" }, { type: "null" }];
const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const closed = { additionalProperties: false };
const empty = object({}, { required: [], ...closed });

it.each([
  ["deepseek", { anyOf: [text, none], description: "d" }, { ...text, description: "d", nullable: true }],
  ["deepseek", { oneOf: [{ const: "a" }, { const: "b" }] }, { ...text, enum: ["a", "b"] }],
  ["deepseek", { anyOf: [object({ a: text }), none] }, { type: ["object", "null"], properties: { a: text } }],
  [
    "deepseek",
    {
      anyOf: [
        object({ kind: { const: "a" }, a: text }, { required: ["kind", "a"], ...closed }),
        object({ kind: { const: "b" }, b: text }, { required: ["kind"] }),
      ],
    },
    object({ kind: { enum: ["a", "b"] }, a: {}, b: text }, { required: ["kind"] }),
  ],
  [
    "gemini",
    object({ format: { ...text, format: "uri" } }, { required: ["format", "gone"], ...closed }),
    object({ format: text }, { required: ["format"] }),
  ],
  ["gemini", { anyOf: [{ ...text, const: "a" }, { ...text, const: "b" }, none] }, { ...text, enum: ["a", "b"] }],
  ["gemini", { type: ["number", "null"], enum: [1, null] }, { type: "number", enum: ["1"] }],
  ["gemini", { oneOf: [text, { type: "number" }], title: "t" }, { ...text, title: "t" }],
  [
    "gemini",
    { $ref: "#/$defs/node", $defs: { node: object({ next: { $ref: "#/$defs/node" } }) } },
    object({ next: {} }),
  ],
  ["openai", undefined, empty],
  [
    "openai",
    { properties: { a: { type: "object" }, b: { items: {} } } },
    object({ a: empty, b: { type: "array", items: {} } }),
  ],
  [
    "llamacpp-gbnf",
    object({ pattern: { pattern: "a+", maxLength: 2000 }, b: { maxLength: 1999 } }),
    object({ pattern: {}, b: { maxLength: 1999 } }),
  ],
])("%s rewrites %j", (family, schema, expected) => {
  expect(normalize(family, schema)).toStrictEqual(expected);
});

it.each([{ provider: "other" }, { modelApi: "openai-completions" }, { model: { baseUrl: "https://proxy.test/v1" } }])(
  "openai leaves schemas alone for %j",
  (route) => {
    expect(normalize("openai", {}, route)).toEqual({});
  },
);

it.each([
  ["deepseek", "t.parameters.properties.a.anyOf"],
  ["gemini", "t.parameters.properties.a.anyOf[0].pattern"],
  ["llamacpp-gbnf", "t.parameters.properties.a.anyOf[0].pattern"],
] as const)("%s reports %s", (family, path) => {
  const schema = object({ a: { anyOf: [{ pattern: "x" }] }, pattern: text, oneOf: text });
  expect(hooks(family).inspectToolSchemas(context(schema))).toEqual([
    { toolName: "t", toolIndex: 0, violations: [path] },
  ]);
});

const { schema } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(text, none, { const: "a" }, { ...text, pattern: "x", maxLength: 5000 }),
    fc.record({ type: fc.constant("array"), items: tie("schema") }),
    fc.record({ anyOf: fc.array(tie("schema"), { minLength: 1, maxLength: 3 }) }),
    fc.dictionary(fc.constantFrom("a", "pattern", "anyOf"), tie("schema")).map((properties) => object(properties)),
  ),
}));

it.each(["deepseek", "gemini", "llamacpp-gbnf"] as const)(
  "%s leaves nothing to report, and its input unchanged",
  (family) => {
    fc.assert(
      fc.property(schema, (parameters) => {
        const before = structuredClone(parameters);
        expect(hooks(family).inspectToolSchemas(context(normalize(family, parameters)))).toEqual([]);
        expect(parameters).toEqual(before);
      }),
    );
  },
);

it("lists the families when given another", () => {
  expect(() => normalize("claude", {})).toThrow("deepseek, gemini");
});
