import * as Either from "effect/Either";
import * as Encoding from "effect/Encoding";
import type { AgentToolResult } from "../contract/tools.js";
import { fromJson, isRecord, isText, sameData } from "../data.js";
import { toJson } from "../tools/result.js";
import type { McpOperation, McpToolSpec } from "./tools.js";
import type { McpReply, Progress } from "./wire.js";

interface McpDetails {
  readonly mcpServer: string;
  readonly mcpTool: string;
  readonly structuredContent?: unknown;
  /** The blocks that a model cannot take, as the server sent them. The content has a line about each. */
  readonly attachments?: ReadonlyArray<unknown>;
  readonly status?: "error";
}

type Block = AgentToolResult["content"][number];

/** What a model is shown of one of the server's blocks, and the block itself if that is not all of it. */
type Part = Block | { readonly type: "attachment"; readonly note: string; readonly block: unknown };

/** Providers refuse a whole request over an image of another kind. */
const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

const text = (value: string): Block => ({ type: "text", text: value });

const listOf = (value: unknown): ReadonlyArray<unknown> =>
  value === undefined || value === null ? [] : [value].flat();

const heading = (kind: string, ...facts: ReadonlyArray<unknown>): string =>
  `[${[kind, facts.filter(isText).join(", ")].filter(Boolean).join(": ")}]`;

const binary = (kind: string, block: unknown, data: string, mimeType: unknown, uri?: unknown): Part => {
  const type = String(mimeType).toLowerCase().replace("image/jpg", "image/jpeg");
  if (IMAGE_TYPES.includes(type) && data !== "") return { type: "image", data, mimeType: type };
  const bytes = Math.floor((data.length * 3) / 4) - (data.endsWith("==") ? 2 : data.endsWith("=") ? 1 : 0);
  return { type: "attachment", note: heading(`${kind} not shown`, uri, mimeType, `${bytes} bytes`), block };
};

const resourceParts = (resource: unknown): ReadonlyArray<Part> => {
  const { uri, mimeType, text: written, blob } = isRecord(resource) ? resource : ({} as Record<string, unknown>);
  const head = heading("Resource", uri, mimeType);
  const isTextual = typeof blob === "string" && /^text\/|[/+](json|xml)\b/i.test(String(mimeType));
  const body = isTextual ? Either.getOrUndefined(Encoding.decodeBase64String(blob)) : written;
  if (typeof body === "string") return [text(`${head}\n${body}`)];
  if (typeof blob !== "string") return [text(toJson(resource))];
  const part = binary("Resource", { type: "resource", resource }, blob, mimeType, uri);
  return part.type === "image" ? [text(head), part] : [part];
};

/** A block of a kind that is malformed, or newer than this code, is shown as its JSON. */
const partsOf = (block: unknown): ReadonlyArray<Part> => {
  if (!isRecord(block)) return [text(typeof block === "string" ? block : toJson(block))];
  const { type, data, mimeType } = block;
  if (type === "text" && typeof block.text === "string") return [text(block.text)];
  if (type === "image" && typeof data === "string") return [binary("Image", block, data, mimeType)];
  if (type === "audio" && typeof data === "string") return [binary("Audio", block, data, mimeType)];
  if (type === "resource" && isRecord(block.resource)) return resourceParts(block.resource);
  if (type === "resource_link" && isText(block.uri)) {
    const link = heading("Resource link", block.uri, block.title ?? block.name, mimeType);
    return [text(isText(block.description) ? `${link} ${block.description}` : link)];
  }
  return [text(toJson(block))];
};

interface Reading {
  readonly parts: ReadonlyArray<Part>;
  readonly structured?: unknown;
}

const readList = ({ _meta, ...page }: McpReply): Reading => ({ parts: [], structured: page });

const READERS: Readonly<Record<McpOperation, (reply: McpReply) => Reading>> = {
  // `toolResult` is what servers of the protocol's first draft answer with.
  tool: ({ content, structuredContent, toolResult }) => ({
    parts: listOf(content).flatMap(partsOf),
    structured: structuredContent ?? toolResult,
  }),
  resources_list: readList,
  prompts_list: readList,
  resources_read: ({ contents }) => ({ parts: listOf(contents).flatMap(resourceParts) }),
  prompts_get: ({ description, messages }) => ({
    parts: [
      ...(isText(description) ? [text(description)] : []),
      ...listOf(messages).flatMap((message) =>
        isRecord(message) && isText(message.role)
          ? [text(`${message.role}:`), ...listOf(message.content).flatMap(partsOf)]
          : partsOf(message),
      ),
    ],
  }),
};

export const toolResultOf = (spec: McpToolSpec, reply: McpReply): AgentToolResult<McpDetails> => {
  const { parts, structured } = READERS[spec.operation](reply);
  const isError = reply.isError === true;
  const attachments = parts.flatMap((part) => (part.type === "attachment" ? [part.block] : []));
  const content = parts.map((part) => (part.type === "attachment" ? text(part.note) : part));
  // Servers are asked to repeat structured content as text, and a model needs it only once.
  const repeats = (block: Block): boolean => block.type === "text" && sameData(fromJson(block.text), structured);
  if (structured !== undefined && !content.some(repeats)) content.push(text(toJson(structured)));
  if (content.length === 0) content.push(text(isError ? "The tool failed, and gave no reason." : "(no content)"));
  return {
    content,
    details: {
      mcpServer: spec.serverName,
      mcpTool: spec.toolName,
      ...(structured !== undefined && { structuredContent: structured }),
      ...(attachments.length > 0 && { attachments }),
      ...(isError && { status: "error" }),
    },
    ...(isError && { isError }),
  };
};

export const progressAsResult = (step: Progress): AgentToolResult<Progress> => ({
  content: [{ type: "text", text: step.message ?? [step.progress, step.total ?? []].flat().join(" of ") }],
  details: step,
});
