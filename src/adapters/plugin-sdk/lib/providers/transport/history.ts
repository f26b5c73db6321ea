/** A history, and its tool results, in terms that any API can carry. */
import type { Message } from "../../../../../domain/contract/messages.js";
import type { StreamModel } from "../../../../../domain/contract/model-stream.js";
import { isRecord, isText, lowered } from "../../../../../domain/data.js";
import { readStringValue, truncateUtf16Safe } from "../../coerce/strings.js";
import { redact } from "../../http/redaction.js";
import { sanitizeSurrogates, transformMessages } from "../../llm/messages.js";

type Block = Record<string, unknown>;

const MAX_STRUCTURED_CHARS = 8000;
const MEDIA = ["image", "audio"] as const;

export const sanitizeTransportPayloadText = (text: unknown): string => sanitizeSurrogates(readStringValue(text) ?? "");

/** Images stay, for the transport to send or describe. */
export const transformTransportMessages = (
  messages: Message[],
  model: StreamModel,
  renameCall?: Parameters<typeof transformMessages>[2],
): Message[] => transformMessages(messages, { ...model, input: ["text", "image"] }, renameCall);

export const isImageWithMediaPayload = (block: unknown): boolean =>
  isRecord(block) && block.type === "image" && isText(block.data);

const mediaKindOf = ({ type, mimeType }: Block): (typeof MEDIA)[number] | undefined =>
  MEDIA.find((kind) => String(type).split("_").includes(kind) || lowered(mimeType).startsWith(`${kind}/`));

/** `image`, `audio` or, for both, `media`. Only blocks that carry their bytes count. */
const mediaIn = (blocks: readonly unknown[], counts: (kind: string) => boolean): string | undefined => {
  const carried = blocks.filter(isRecord).map((block) => isText(block.data) && mediaKindOf(block));
  const kinds = MEDIA.filter((kind) => carried.includes(kind) && counts(kind));
  return kinds.length > 1 ? "media" : kinds[0];
};

export const describeToolResultMediaPlaceholder = (blocks: readonly unknown[]): string | undefined => {
  const kind = mediaIn(blocks, () => true);
  return kind && `(see attached ${kind})`;
};

export const describeUnsupportedToolResultMedia = (
  blocks: readonly unknown[],
  support: { images: boolean; audio: boolean },
): string | undefined => {
  const kind = mediaIn(blocks, (kind) => !(kind === "image" ? support.images : support.audio));
  return kind && `[unsupported tool-result ${kind} omitted]`;
};

const asText = (block: Block): string =>
  redact(JSON.stringify(block, (key, value) => (/^(?:encrypted_|blob$)/.test(key) ? `[omitted ${key}]` : value)));

/** The text blocks. With none, or if asked, other blocks that are not media follow as JSON, masked and cut short. */
export const extractToolResultText = (
  blocks: readonly unknown[],
  options?: { includeStructured?: boolean },
): string => {
  const readable = blocks.filter(isRecord).filter((block) => !mediaKindOf(block));
  const texts = readable.flatMap(({ type, text }) => (type === "text" && readStringValue(text)) || []);
  const others = texts.length === 0 || options?.includeStructured ? readable.filter(({ type }) => type !== "text") : [];
  const json = others.map(asText).join("\n");
  const cut = json.length > MAX_STRUCTURED_CHARS ? `${truncateUtf16Safe(json, MAX_STRUCTURED_CHARS)}…` : json;
  return sanitizeSurrogates([...texts, cut].filter(Boolean).join("\n"));
};

/** Never empty, since APIs refuse an empty result. */
export const formatToolResultText = (params: {
  text: string;
  mediaPlaceholder?: string;
  omittedMediaPlaceholder?: string;
  isError: boolean;
}): string => {
  const { text, omittedMediaPlaceholder: omitted } = params;
  const body = text.trim() ? [text, omitted].filter(Boolean).join("\n") : (omitted ?? params.mediaPlaceholder);
  return `${params.isError ? "[tool error] " : ""}${body ?? "(no tool output)"}`;
};

/** Other vendors' models on Google's API pair a result with its call by id, where Gemini goes by name. */
export const requiresGoogleToolCallId = (modelId: string): boolean => /^(?:claude|gpt-oss)-/.test(modelId);
