import type { JsonSchemaObject } from "../contract/values.js";

/** A tool as its server lists it. */
export interface RemoteTool {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
  readonly inputSchema: JsonSchemaObject;
  readonly outputSchema?: JsonSchemaObject;
  readonly annotations?: Readonly<Record<string, unknown>>;
  readonly _meta?: Readonly<Record<string, unknown>>;
}

/** All that a server offers: every page of its tools, and whether it has resources and prompts. */
export interface Listing {
  readonly tools: ReadonlyArray<RemoteTool>;
  readonly resources: boolean;
  readonly prompts: boolean;
}

export interface McpRequest {
  readonly method: "tools/call" | "resources/list" | "resources/read" | "prompts/list" | "prompts/get";
  readonly params: Readonly<Record<string, unknown>>;
}

/** A request's result, in the protocol's shape for its method. */
export type McpReply = Readonly<Record<string, unknown>>;

export interface Progress {
  readonly progress: number;
  readonly total?: number;
  readonly message?: string;
}
