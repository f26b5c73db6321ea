/** What can be told of media from its type and name, with no table of types to load. */
import { win32 } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { normalizeOptionalLowercaseString } from "../coerce/strings.js";

export type MediaKind = "image" | "audio" | "video" | "document" | "sticker" | "unknown";

export type Maybe = string | null | undefined;

const SYNONYMS = new Map([
  ["image/apng", "image/png"],
  ["text/yaml", "application/yaml"],
  ["application/x-yaml", "application/yaml"],
  ["video/vnd.avi", "video/x-msvideo"],
]);

/** Lower case, without parameters. */
export const normalizeMimeType = (type?: Maybe): string | undefined => {
  const bare = normalizeOptionalLowercaseString(type?.split(";")[0]);
  return bare && (SYNONYMS.get(bare) ?? bare);
};

/** Of a path or an HTTP URL: lower case, with its dot. */
export const getFileExtension = (filePath?: Maybe): string | undefined => {
  if (!filePath) return undefined;
  if (!/^https?:\/\//i.test(filePath) || !URL.canParse(filePath))
    return win32.extname(filePath).toLowerCase() || undefined;
  const name = new URL(filePath).pathname.split("/").at(-1) ?? "";
  return win32.extname(percentDecode(name)).toLowerCase() || undefined;
};

export const mediaKindFromMime = (type?: Maybe): MediaKind | undefined => {
  if (type?.startsWith("text/") || type?.startsWith("application/")) return "document";
  return (["image", "audio", "video"] as const).find((kind) => type?.startsWith(`${kind}/`));
};

export const kindFromMime = (type?: Maybe): MediaKind | undefined => mediaKindFromMime(normalizeMimeType(type));

interface Described {
  contentType?: Maybe;
  fileName?: Maybe;
}

export const isGifMedia = ({ contentType, fileName }: Described): boolean =>
  normalizeMimeType(contentType) === "image/gif" || getFileExtension(fileName) === ".gif";

export const isVoiceMessageCompatibleAudio = ({ contentType, fileName }: Described): boolean =>
  /^audio\/(?:ogg|opus|mpeg|mp3|mp4|x-m4a|m4a)$/.test(normalizeMimeType(contentType) ?? "") ||
  [".oga", ".ogg", ".opus", ".mp3", ".m4a"].includes(getFileExtension(fileName?.trim()) ?? "");
