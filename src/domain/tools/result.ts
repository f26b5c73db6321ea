import type { AgentToolResult, ImageContent, TextContent } from "../contract/tools.js";
import { childrenOf, isRecord, nestsDeeperThan } from "../data.js";

type Block = TextContent | ImageContent;

const text = (value: string): TextContent => ({ type: "text", text: value });

const bigAsText = (_key: string, member: unknown): unknown => (typeof member === "bigint" ? String(member) : member);

/** Big integers become strings. A cycle throws. */
export const toJson = (value: unknown, indent?: number): string => {
  try {
    return JSON.stringify(value, undefined, indent) ?? "";
  } catch {
    // A replacer makes it several times slower, so it is kept for values that need one.
    return JSON.stringify(value, bigAsText, indent);
  }
};

const asText = (value: unknown): string => (typeof value === "string" ? value : value === null ? "" : toJson(value, 2));

const isBlock = (block: unknown): block is Block =>
  isRecord(block) &&
  (block.type === "text"
    ? typeof block.text === "string"
    : block.type === "image" && typeof block.data === "string" && typeof block.mimeType === "string");

const toBlock = (block: unknown): Block => {
  if (isBlock(block)) return block;
  return text(asText(isRecord(block) && block.type === "text" ? block.text : block));
};

/** Makes whatever a tool returned into a well-formed result, and loses none of it. */
export const normalizeResult = (returned: unknown): AgentToolResult => {
  if (returned === undefined || returned === null) return { content: [], details: {} };
  if (isRecord(returned) && Array.isArray(returned.content)) {
    const content = returned.content.filter((block) => block !== undefined && block !== null).map(toBlock);
    return { ...returned, content } as AgentToolResult;
  }
  if (isRecord(returned) && ("details" in returned || typeof returned.content === "string")) {
    const keys = Object.keys(returned);
    if (keys.every((key) => ["content", "details", "isError", "terminate"].includes(key))) {
      return normalizeResult({ ...returned, content: [returned.content ?? returned.details] });
    }
  }
  return { content: [text(asText(returned))], details: returned };
};

/** What middleware is given at most, and may give back at most. */
const MIDDLEWARE_LIMITS = {
  blocks: 200,
  textChars: 100_000,
  imageChars: 5_000_000,
  detailsBytes: 100_000,
  detailsDepth: 20,
  detailsKeys: 1_000,
} as const;

const countKeys = (value: unknown): number =>
  childrenOf(value).reduce((sum, [key, child]) => sum + (typeof key === "string" ? 1 : 0) + countKeys(child), 0);

const detailsFit = (details: unknown): boolean =>
  !nestsDeeperThan(details, MIDDLEWARE_LIMITS.detailsDepth) &&
  new TextEncoder().encode(toJson(details)).length <= MIDDLEWARE_LIMITS.detailsBytes &&
  countKeys(details) <= MIDDLEWARE_LIMITS.detailsKeys;

const blockFits = (block: Block): boolean =>
  block.type === "text"
    ? block.text.length <= MIDDLEWARE_LIMITS.textChars
    : block.data.length <= MIDDLEWARE_LIMITS.imageChars;

/** Completes "its result …", or nothing for a result within the limits. */
export const breachOfLimits = (result: unknown): string | undefined => {
  if (!isRecord(result) || !Array.isArray(result.content) || !result.content.every(isBlock)) {
    return "has no list of text and image blocks as its content";
  }
  if (result.content.length > MIDDLEWARE_LIMITS.blocks) return `has over ${MIDDLEWARE_LIMITS.blocks} blocks`;
  if (!result.content.every(blockFits)) return "has a block that is too long";
  return detailsFit(result.details) ? undefined : "has details that are too large or too deep";
};

const trimBlock = (block: Block): Block => {
  if (blockFits(block)) return block;
  if (block.type === "image") return text("[An image was left out: it is too large.]");
  return { ...block, text: block.text.slice(0, MIDDLEWARE_LIMITS.textChars).replace(/[\ud800-\udbff]$/, "") };
};

/** Stands in for `details` that are over the limits. */
export const TRIMMED: object = Object.freeze({ truncated: true });

export const fitToLimits = (result: AgentToolResult): AgentToolResult => ({
  ...result,
  content: result.content.slice(0, MIDDLEWARE_LIMITS.blocks).map(trimBlock),
  details: detailsFit(result.details) ? result.details : TRIMMED,
});

/** Stands in for a result that middleware failed on, since that middleware may have been there to hide part of it. */
export const withheldResult = (): AgentToolResult => ({
  isError: true,
  content: [text("The tool's result was withheld, because a step that processes results failed.")],
  details: { status: "error", middlewareError: true },
});
