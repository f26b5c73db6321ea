/** The host's tools, results and errors, in MCP's shapes. */
import { type CallToolResult, CallToolResultSchema, type Tool } from "@modelcontextprotocol/sdk/types.js";
import type { AgentToolResult } from "../../../domain/contract/tools.js";
import { formatPath, isRecord } from "../../../domain/data.js";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import { messageOf, plainLine } from "../../../domain/text.js";
import type { ToolInfo } from "../../../domain/tools/call.js";
import { toJson } from "../../../domain/tools/result.js";

type Schema = Readonly<Record<string, unknown>>;

/** A client refuses the whole list if one schema lacks the type, or has `true` or `false` for a property. */
const objectSchema = ({ properties, required, ...rest }: Schema): Tool["inputSchema"] => ({
  ...rest,
  type: "object",
  // Some models' APIs insist on the member, even when it is empty.
  properties: Object.fromEntries(
    Object.entries(isRecord(properties) ? properties : {}).map(([name, schema]) => [
      name,
      isRecord(schema) ? schema : schema === false ? { not: {} } : {},
    ]),
  ),
  ...(Array.isArray(required) && { required }),
});

const onlyObjects = (schema: unknown): boolean => {
  if (!isRecord(schema)) return false;
  const { type, anyOf, oneOf, allOf } = schema;
  return (
    type === "object" ||
    [anyOf, oneOf].some((branches) => Array.isArray(branches) && branches.every(onlyObjects)) ||
    (Array.isArray(allOf) && allOf.some(onlyObjects))
  );
};

/** MCP's structured results are objects, so an output schema that allows anything else is left out. */
export const toMcpTool = ({ name, label, description, parameters, outputSchema }: ToolInfo): Tool => ({
  name,
  ...(label !== name && { title: String(label) }),
  description: String(description),
  inputSchema: objectSchema(parameters),
  ...(outputSchema && onlyObjects(outputSchema) && { outputSchema: objectSchema(outputSchema) }),
});

/** The text is for the model, and `_meta` for a program. */
export const toMcpFailure = ({ code, message, fix }: Problem): CallToolResult => ({
  isError: true,
  content: [{ type: "text", text: `${message} [${code}]\nFix: ${fix}` }],
  _meta: { "chela/error": { code, message, fix } },
});

const unsendable = (name: string, why: string): CallToolResult =>
  toMcpFailure({
    code: "tool_output_invalid",
    message: plainLine(`${name} ran, but its result cannot be sent: ${why}`),
    fix: "Correct the tool.",
  });

/** `details` are the tool's own business, unless its output schema has promised them. */
export const toMcpResult = (name: string, result: AgentToolResult, structured: boolean): CallToolResult => {
  const isError = result.isError === true;
  const content = result.content.map((block) =>
    block.type === "text"
      ? { type: block.type, text: block.text }
      : { type: block.type, data: block.data, mimeType: block.mimeType },
  );
  let details: string | undefined;
  try {
    details = structured && !isError ? toJson(result.details) : undefined;
  } catch (thrown) {
    return unsendable(name, messageOf(thrown));
  }
  const checked = CallToolResultSchema.safeParse({
    content: details && content.length === 0 ? [{ type: "text", text: details }] : content,
    ...(details && { structuredContent: JSON.parse(details) }),
    ...(isError && { isError }),
  });
  if (checked.success) return checked.data;
  const path = (checked.error.issues[0]?.path ?? []).filter((key) => typeof key !== "symbol");
  return unsendable(name, `${formatPath(path)} is not valid in MCP.`);
};
