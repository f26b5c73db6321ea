import type { JsonSchemaObject } from "../contract/values.js";
import { getIn, isRecord, isText } from "../data.js";
import { passesFilter } from "./filter.js";
import { nameTools } from "./names.js";
import type { DeclaredServer } from "./server.js";
import type { Listing, McpRequest, RemoteTool } from "./wire.js";

export { serversFor } from "./names.js";

export type McpOperation = "tool" | "resources_list" | "resources_read" | "prompts_list" | "prompts_get";

/** A server's tool as a model is offered it. It holds nothing of the server's address. */
export interface McpToolSpec {
  /** The safe name. */
  readonly name: string;
  readonly label: string;
  readonly description: string;
  readonly parameters: JsonSchemaObject;
  readonly serverName: string;
  /** The server's own name for it. */
  readonly toolName: string;
  readonly operation: McpOperation;
  /** The `ui://` resource that shows its results. */
  readonly uiResourceUri?: string;
}

interface Utility {
  readonly needs: "resources" | "prompts";
  readonly method: McpRequest["method"];
  readonly label: string;
  readonly does: string;
  readonly properties: Readonly<Record<string, JsonSchemaObject>>;
  readonly required?: ReadonlyArray<string>;
}

const paging = { cursor: { type: "string", description: "The nextCursor of the previous page." } };

/** The tools through which a model reaches a server's resources and prompts. */
const UTILITIES: Readonly<Record<Exclude<McpOperation, "tool">, Utility>> = {
  resources_list: {
    needs: "resources",
    method: "resources/list",
    label: "List MCP resources",
    does: "List the resources",
    properties: paging,
  },
  resources_read: {
    needs: "resources",
    method: "resources/read",
    label: "Read MCP resource",
    does: "Read a resource",
    properties: { uri: { type: "string", description: "The resource's URI." } },
    required: ["uri"],
  },
  prompts_list: {
    needs: "prompts",
    method: "prompts/list",
    label: "List MCP prompts",
    does: "List the prompts",
    properties: paging,
  },
  prompts_get: {
    needs: "prompts",
    method: "prompts/get",
    label: "Get MCP prompt",
    does: "Get a prompt",
    properties: {
      name: { type: "string", description: "The prompt's name." },
      arguments: { type: "object", additionalProperties: { type: "string" } },
    },
    required: ["name"],
  },
};

type Offer = Omit<McpToolSpec, "name" | "serverName"> & { readonly forModels: boolean };

const compare = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

const offerOf = (serverName: string, tool: RemoteTool): Offer => {
  const visibility = getIn(tool._meta, ["ui", "visibility"]);
  const uiResourceUri = [getIn(tool._meta, ["ui", "resourceUri"]), tool._meta?.["ui/resourceUri"]]
    .filter(isText)
    .find((uri) => uri.startsWith("ui://"));
  return {
    label: [tool.title, tool.annotations?.title].find(isText) ?? tool.name,
    description: isText(tool.description) ? tool.description : `A tool of the MCP server "${serverName}".`,
    // Some providers refuse an object schema that has no `properties`.
    parameters: { type: "object", properties: {}, ...tool.inputSchema },
    toolName: tool.name,
    operation: "tool",
    ...(uiResourceUri && { uiResourceUri }),
    forModels: visibility === undefined || visibility === null || [visibility].flat().includes("model"),
  };
};

const utilitiesOf = (serverName: string, listing: Listing): ReadonlyArray<Offer> =>
  Object.entries(UTILITIES)
    .filter(([, { needs }]) => listing[needs])
    .map(([operation, { label, does, properties, required }]) => ({
      label,
      description: `${does} of the MCP server "${serverName}".`,
      parameters: { type: "object", properties, ...(required && { required: [...required] }) },
      toolName: operation,
      operation: operation as McpOperation,
      forModels: true,
    }));

/** Sorted by name. Tools are named before they are filtered, so a change to the filter renames none. */
export const toolSpecs = (server: DeclaredServer, listing: Listing): ReadonlyArray<McpToolSpec> => {
  const listed = listing.tools
    .filter((tool) => isText(tool.name))
    .sort((a, b) => compare(a.name, b.name) || compare(JSON.stringify(a), JSON.stringify(b)))
    .filter((tool, index, sorted) => tool.name !== sorted[index - 1]?.name);
  const offers = [...listed.map((tool) => offerOf(server.name, tool)), ...utilitiesOf(server.name, listing)];
  const names = nameTools(
    server,
    offers.map(({ toolName }) => toolName),
  );
  return offers
    .flatMap(({ forModels, ...offer }, index) =>
      forModels && passesFilter(server.toolFilter, offer.toolName)
        ? [{ name: names[index] as string, serverName: server.name, ...offer }]
        : [],
    )
    .sort((a, b) => compare(a.name, b.name));
};

export const requestOf = ({ operation, toolName }: McpToolSpec, args: unknown): McpRequest => {
  const given = isRecord(args) ? args : {};
  if (operation === "tool") return { method: "tools/call", params: { name: toolName, arguments: given } };
  const { method, properties } = UTILITIES[operation];
  // Models fill an optional `cursor` with "", which a server would take for a bad one.
  const params = Object.entries(given).filter(
    ([key, value]) => Object.hasOwn(properties, key) && (key !== "cursor" || isText(value)),
  );
  return { method, params: Object.fromEntries(params) };
};
