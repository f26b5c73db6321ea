import { ToolSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, it } from "vitest";
import { toMcpResult, toMcpTool } from "../../../src/adapters/mcp/server/shapes.js";
import { codeOf } from "../../cli/mcp-serve/support.js";
import { fc } from "../../support/property.js";

const tool = (members): any => ({ name: "t", label: "t", description: "", parameters: {}, ...members });

it("makes a tool that a client accepts out of any schema", () => {
  const schema = fc.record(
    {
      type: fc.constantFrom("object", "array", ["object", "null"]),
      properties: fc.dictionary(fc.string(), fc.constantFrom<unknown>(true, false, {}, { type: "string" })),
      required: fc.array(fc.string()),
      anyOf: fc.array(fc.constantFrom({ type: "object" }, { type: "null" }), { minLength: 1 }),
    },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(schema, schema, (parameters, outputSchema) => {
      ToolSchema.parse(toMcpTool(tool({ parameters, outputSchema })));
    }),
  );
});

it.each([
  [{ anyOf: [{ type: "object" }, { type: "object" }] }, true],
  [{ anyOf: [{ type: "object" }, { type: "null" }] }, false],
  [{ type: "array" }, false],
])("promises structured results only if they are sure to be objects: %j", (outputSchema, promised) =>
  expect("outputSchema" in toMcpTool(tool({ outputSchema }))).toBe(promised),
);

it("gives details as text too where there is no other, and none with an error", () => {
  expect(toMcpResult("t", { content: [], details: { n: 1n } }, true)).toEqual({
    content: [{ type: "text", text: '{"n":"1"}' }],
    structuredContent: { n: "1" },
  });
  expect(toMcpResult("t", { content: [], details: {}, isError: true }, true)).toEqual({ content: [], isError: true });
});

it("turns a result that cannot be sent into a coded failure", () => {
  const details: any = {};
  details.self = details;
  expect(codeOf(toMcpResult("t", { content: [], details }, true))).toBe("tool_output_invalid");
  const content: any = [{ type: "image", data: "not base64!", mimeType: "image/png" }];
  expect(codeOf(toMcpResult("t", { content, details: {} }, false))).toBe("tool_output_invalid");
});
