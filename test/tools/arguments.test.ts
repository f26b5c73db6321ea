import * as Legacy from "@effect/schema/Schema";
import * as Schema from "effect/Schema";
import { Type } from "typebox";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { echoTool, inline, refusal } from "../support/host.js";
import { hostWith } from "../support/kit.js";

const taking = (parameters, members = {}) => hostWith({ tools: [echoTool("t", { parameters, ...members })] });

describe.each([
  [
    "JSON Schema",
    {
      type: "object",
      properties: {
        users: {
          type: "array",
          items: { type: "object", properties: { name: { type: "string", minLength: 2 } }, required: ["name"] },
        },
      },
    },
  ],
  ["TypeBox", Type.Object({ users: Type.Array(Type.Object({ name: Type.String({ minLength: 2 }) })) })],
  [
    "effect/Schema",
    Schema.Struct({ users: Schema.Array(Schema.Struct({ name: Schema.String.pipe(Schema.minLength(2)) })) }),
  ],
  [
    "@effect/schema",
    Legacy.Struct({ users: Legacy.Array(Legacy.Struct({ name: Legacy.String.pipe(Legacy.minLength(2)) })) }),
  ],
  [
    "the JSON Schema that zod makes",
    z.toJSONSchema(z.object({ users: z.array(z.object({ name: z.string().min(2) })) })),
  ],
])("parameters in %s", (_name, parameters) => {
  it("let good arguments through, and name the path of a bad one without quoting it", async () => {
    const host = await taking(parameters);
    expect((await host.tools.invoke("t", { users: [{ name: "Al" }] })).details).toEqual({ users: [{ name: "Al" }] });
    for (const user of [{}, { name: 918273 }, { name: "§" }]) {
      const error = await refusal(host.tools.invoke("t", { users: [{ name: "Al" }, user] }));
      expect(error).toMatchObject({ code: "tool_arguments_invalid", issues: [{ path: ["users", 1, "name"] }] });
      expect(error.message).toMatch(/args\.users\[1\]\.name (is required|must )/);
      expect(error.message).not.toMatch(/918273|§/);
    }
  });

  it("are listed as JSON Schema, with their constraints", async () => {
    const [tool] = await (await taking(parameters)).tools.list();
    expect(tool.parameters.properties.users.items.properties.name).toMatchObject({ type: "string", minLength: 2 });
  });
});

it("a tool on an Effect schema gets decoded values, while hooks see the JSON", async () => {
  const hook = vi.fn();
  const parameters = Schema.Struct({
    n: Schema.NumberFromString.pipe(Schema.filter((n) => n % 2 === 0 || "must be even")),
  });
  const tools = [echoTool("t", { parameters, outputSchema: parameters })];
  const host = await hostWith({ tools, plugins: [inline("p", (api) => api.on("before_tool_call", hook))] });
  expect((await host.tools.invoke("t", { n: "4" })).details).toEqual({ n: 4 });
  expect(hook.mock.calls[0][0].params).toEqual({ n: "4" });
  expect((await refusal(host.tools.invoke("t", { n: "3" }))).message).toContain("args.n must be even");
});

it("an Effect schema that cannot decode, or throws, refuses the arguments without quoting them", async () => {
  const url = Schema.String.pipe(Schema.filter((text) => new URL(text).protocol === "https:"));
  const host = await taking(Schema.Struct({ n: Schema.optional(Schema.NumberFromString), url: Schema.optional(url) }));
  expect((await refusal(host.tools.invoke("t", { n: "hush" }))).message).toMatch(/args\.n must hold a number$/);
  expect((await refusal(host.tools.invoke("t", { url: "nope" }))).code).toBe("tool_arguments_invalid");
});

const draft = (name) =>
  name === "draft-07" ? "http://json-schema.org/draft-07/schema#" : `https://json-schema.org/draft/${name}/schema`;
const pair = [{ type: "string" }, { type: "integer" }];

describe.each([
  [
    "draft-07",
    { $schema: draft("draft-07"), definitions: { p: { type: "array", items: pair, additionalItems: false } } },
    { $ref: "#/definitions/p" },
    ["a", 1],
    ["a", 1, 2],
  ],
  [
    "2019-09",
    { $schema: draft("2019-09") },
    { allOf: [{ properties: { a: {} } }], unevaluatedProperties: false },
    { a: 1 },
    { b: 1 },
  ],
  ["2020-12", { $schema: draft("2020-12") }, { type: "array", prefixItems: pair, items: false }, ["a", 1], [1, "a"]],
  ["2020-12, undeclared", {}, { type: "array", prefixItems: pair }, ["a", 1], [1, "a"]],
  ["an unknown dialect", { $schema: "https://example.com/mine" }, { type: "string" }, "a", 1],
  ["a known format", {}, { type: "string", format: "uri" }, "https://example.com", "not a uri"],
  ["an unknown format", {}, { type: "string", format: "sku" }, "anything", 1],
  ["unknown keywords", { id: "old", "x-order": 1 }, { type: "string", sensitive: true }, "a", 1],
  ["a draft-03 required", {}, { type: "string", required: true }, "a", 1],
  [
    "a constant that looks like one",
    {},
    { const: { type: "x", required: true } },
    { type: "x", required: true },
    { type: "x" },
  ],
  ["nullable beside a union", {}, { nullable: true, anyOf: [{ type: "string" }, { type: "null" }] }, null, 1],
  ["a draft-04 bound", {}, { type: "number", minimum: 0, exclusiveMinimum: true }, 1, 0],
  ["an empty enum", {}, { properties: { a: { enum: [] } } }, {}, { a: 1 }],
  [
    "a repeated $id",
    {},
    { properties: { a: { $id: "S", type: "string" }, b: { $id: "S", type: "string" } } },
    { b: "x" },
    { b: 1 },
  ],
  ["a pattern with a needless escape", {}, { type: "string", pattern: "^[\\w\\_]+$" }, "a_b", "a b"],
  ["a pattern with Unicode classes", {}, { type: "string", pattern: "^\\p{L}+$" }, "größe", "1"],
  ["a decimal step", {}, { type: "number", multipleOf: 0.1 }, 0.3, 0.35],
  ["$async", { $async: true }, { type: "string" }, "a", 1],
])("a schema with %s", (_name, root, field, good, bad) => {
  const schema = { ...root, $id: "https://example.com/shared", type: "object", properties: { v: field } };

  it("sorts good arguments from bad", async () => {
    const host = await taking(schema);
    expect((await host.tools.invoke("t", { v: good })).details).toEqual({ v: good });
    expect((await refusal(host.tools.invoke("t", { v: bad }))).issues[0].path[0]).toBe("v");
  });

  it("sorts good config from bad", async () => {
    const plugins = ["good", "bad"].map((id) => inline(id, () => {}, { configSchema: { ...schema, title: id } }));
    const host = await hostWith({
      plugins,
      config: { plugins: { entries: { good: { config: { v: good } }, bad: { config: { v: bad } } } } },
    });
    expect((await host.plugins.list()).map(({ status }) => status)).toEqual(["loaded", "error"]);
  });
});

describe("arguments", () => {
  it("are checked before any hook sees them, and are neither coerced nor given defaults", async () => {
    const hook = vi.fn();
    const parameters = { type: "object", properties: { a: { type: "string" }, b: { default: 1 } } };
    const host = await hostWith({
      tools: [echoTool("t", { parameters })],
      plugins: [inline("p", (api) => api.on("before_tool_call", hook))],
    });
    await refusal(host.tools.invoke("t", { a: 5 }));
    expect(hook).not.toHaveBeenCalled();
    expect((await host.tools.invoke("t")).details).toEqual({});
  });

  it("must be an object of bounded depth", async () => {
    const host = await taking({});
    const cycle: any = {};
    cycle.self = cycle;
    expect((await refusal(host.tools.invoke("t", "text"))).message).toContain("args must be an object");
    expect((await refusal(host.tools.invoke("t", [1]))).message).toContain("args must be an object");
    expect((await refusal(host.tools.invoke("t", cycle))).message).toContain("nest deeper than 64");
  });

  it("pass through prepareArguments first", async () => {
    const host = await taking({ required: ["query"] }, { prepareArguments: ({ q }) => ({ query: q }) });
    expect((await host.tools.invoke("t", { q: "x" })).details).toEqual({ query: "x" });
  });

  it("are refused when prepareArguments is async", async () => {
    const host = await taking({}, { prepareArguments: () => Promise.reject(new Error("late")) });
    expect((await refusal(host.tools.invoke("t"))).message).toBe("prepareArguments returned a promise.");
  });

  it("that miss a union are told its choices at once", async () => {
    const host = await taking(Type.Object({ mode: Type.Union([Type.Literal("a"), Type.Literal("b")]) }));
    expect((await refusal(host.tools.invoke("t", { mode: "c" }))).message).toMatch(/args\.mode must be "a" or "b"$/);
  });

  it("with a great many faults are told ten", async () => {
    const host = await taking({ properties: { list: { items: { type: "string" } } } });
    expect((await refusal(host.tools.invoke("t", { list: Array(5000).fill(1) }))).issues).toHaveLength(10);
  });

  it("are never let through unchecked by a schema object of another library", async () => {
    expect((await refusal((await taking(z.object({ a: z.string() }))).tools.invoke("t", {}))).code).toBe(
      "tool_schema_invalid",
    );
  });
});
