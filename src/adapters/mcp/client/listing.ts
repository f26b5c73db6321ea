import * as Effect from "effect/Effect";
import { isRecord, isText, nestsDeeperThan } from "../../../domain/data.js";
import type { McpReply, RemoteTool } from "../../../domain/mcp/wire.js";
import { Failure, MAX_MESSAGE_BYTES, MAX_MESSAGE_MIB } from "./link.js";

const MAX_PAGES = 1_000;
const MAX_TOOLS = 10_000;
const MAX_NESTING = 100;

/** Nothing for a tool that cannot be offered. An optional field of the wrong type, often a `null`, is only left out. */
const toolOf = (entry: unknown): RemoteTool | undefined => {
  if (!isRecord(entry) || nestsDeeperThan(entry, MAX_NESTING)) return undefined;
  const { name, title, description, inputSchema, outputSchema, annotations, _meta } = entry;
  if (!isText(name) || !isRecord(inputSchema) || (inputSchema.type ?? "object") !== "object") return undefined;
  return {
    name,
    inputSchema: { ...inputSchema, type: "object" },
    ...(typeof title === "string" && { title }),
    ...(typeof description === "string" && { description }),
    ...(isRecord(outputSchema) && { outputSchema }),
    ...(isRecord(annotations) && { annotations }),
    ...(isRecord(_meta) && { _meta }),
  };
};

const invalid = (what: string): Effect.Effect<never, Failure> => Effect.fail(new Failure("mcp_reply_invalid", what));

/** Every page of a server's tools. `skipped` has the names, if any, of those that are malformed or listed twice. */
export const readTools = (
  page: (cursor: string | undefined) => Effect.Effect<McpReply, Failure>,
): Effect.Effect<{ tools: RemoteTool[]; skipped: string[] }, Failure> =>
  Effect.gen(function* () {
    const tools = new Map<string, RemoteTool>();
    const skipped: string[] = [];
    const cursors = new Set<string>();
    let size = 0;
    for (let cursor: string | undefined; ; ) {
      const { tools: entries, nextCursor }: McpReply = yield* page(cursor);
      if (!Array.isArray(entries)) return yield* invalid("answered tools/list without a list of tools");
      if (tools.size + skipped.length + entries.length > MAX_TOOLS)
        return yield* invalid(`lists more than ${MAX_TOOLS} tools`);
      for (const entry of entries) {
        const tool = toolOf(entry);
        const name = isRecord(entry) && isText(entry.name) ? entry.name : "(no name)";
        if (tool && !tools.has(name)) tools.set(name, tool);
        else skipped.push(name);
        size += JSON.stringify(tool ?? name).length;
      }
      cursor = typeof nextCursor === "string" ? nextCursor : "";
      size += cursor.length;
      if (size > MAX_MESSAGE_BYTES) return yield* invalid(`lists more than ${MAX_MESSAGE_MIB} MiB of tools`);
      if (cursor === "") return { tools: [...tools.values()], skipped };
      if (cursors.has(cursor)) return yield* invalid("lists its tools in a circle: a page's cursor came twice");
      if (cursors.add(cursor).size === MAX_PAGES) return yield* invalid(`lists more than ${MAX_PAGES} pages of tools`);
    }
  });
