/** Attachments in words. */

import { normalizeOptionalString as textOf } from "../coerce/strings.js";
import { mediaKindFromMime, normalizeMimeType } from "../media/kinds.js";
import { mimeTypeFromFilePath } from "../media/mime.js";
import type { ChannelInboundMediaInput } from "./media-facts.js";

const PLURALS = {
  image: "images",
  video: "videos",
  audio: "audio attachments",
  document: "files",
  sticker: "stickers",
  attachment: "attachments",
};

export type MediaPlaceholderTextFact = Pick<ChannelInboundMediaInput, "contentType" | "kind" | "path" | "url">;

const placeholderKind = (one: MediaPlaceholderTextFact): keyof typeof PLURALS => {
  const types = [normalizeMimeType(one.contentType), mimeTypeFromFilePath(one.url), mimeTypeFromFilePath(one.path)];
  const kinds = [one.kind, ...types.map((type) => mediaKindFromMime(type))];
  return kinds.find((kind) => !!kind && kind !== "unknown") ?? "attachment";
};

/** For a place that can hold only text, such as a line of history. */
export const formatMediaPlaceholderText = (media: ReadonlyArray<MediaPlaceholderTextFact>): string => {
  const kinds = new Set(media.map(placeholderKind));
  const [first] = kinds;
  if (!first) return "";
  const kind = kinds.size === 1 ? first : kinds.has("attachment") ? "attachment" : "document";
  return `<media:${kind}>${media.length > 1 ? ` (${media.length} ${PLURALS[kind]})` : ""}`;
};

export const formatInboundMediaUnavailableText = (params: { body?: string | null; notice: string }): string =>
  [textOf(params.body), textOf(params.notice)].filter(Boolean).join("\n\n");
