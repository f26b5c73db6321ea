import mime from "mime";
import { getFileExtension, type Maybe, normalizeMimeType } from "./kinds.js";

/** Only these are believed. Others mislead: a `.ts` file is seldom video, and a `.php` URL serves anything. */
const TRUSTED_EXTENSIONS = [
  "avif bmp gif heic heif jpeg jpg png svg webp",
  "aac aif aifc aiff amr caf flac m2a m4a m4b mp3 oga ogg opus wav",
  "avi flv m4v mkv mov mp4 webm wmv",
  "conf css csv htm html ini js json log md tsv txt xml yaml yml",
  "doc docx pdf ppt pptx xls xlsx",
  "7z gz rar tar zip",
].flatMap((family) => family.split(" "));

/** Where plugins expect another answer than the `mime` package gives. */
const TYPE_OF_EXTENSION = new Map([
  [".aif", "audio/aiff"],
  [".aifc", "audio/aiff"],
  [".aiff", "audio/aiff"],
  [".flac", "audio/flac"],
  [".m4a", "audio/x-m4a"],
  [".opus", "audio/opus"],
  [".xml", "text/xml"],
]);

const EXTENSION_OF_TYPE = new Map([
  ["application/yaml", ".yaml"],
  ["audio/aac", ".aac"],
  ["audio/aiff", ".aiff"],
  ["audio/flac", ".flac"],
  ["audio/m4a", ".m4a"],
  ["audio/mpeg", ".mp3"],
  ["audio/ogg", ".ogg"],
  ["audio/opus", ".opus"],
  ["audio/webm", ".webm"],
  ["audio/x-aiff", ".aiff"],
  ["image/heic-sequence", ".heic"],
  ["image/heif-sequence", ".heif"],
  ["image/jpg", ".jpg"],
  ["video/quicktime", ".mov"],
]);

export const mimeTypeFromFilePath = (filePath?: Maybe): string | undefined => {
  const extension = getFileExtension(filePath) ?? "";
  if (!TRUSTED_EXTENSIONS.includes(extension.slice(1))) return undefined;
  return TYPE_OF_EXTENSION.get(extension) ?? normalizeMimeType(mime.getType(extension));
};

/** With its dot. */
export const extensionForMime = (raw?: Maybe): string | undefined => {
  const type = normalizeMimeType(raw);
  if (!type || type === "application/octet-stream") return undefined;
  const known = mime.getExtension(type);
  return EXTENSION_OF_TYPE.get(type) ?? (known ? `.${known}` : undefined);
};

/** A container's first bytes do not say what it holds, so a hint may narrow it, but only to one of these. */
const CONTENTS = new Map([
  [
    "application/zip",
    /\+zip$|^application\/(java-archive|vnd\.(openxmlformats-|oasis\.opendocument\.|android\.package|ms-.*macroenabled))/,
  ],
  ["application/x-cfb", /^application\/(msword|vnd\.ms-(excel|powerpoint|outlook))$/],
  ["video/mp4", /^audio\/(mp4|m4a|x-m4a)$/],
  ["video/webm", /^audio\/webm$/],
]);

/** The bytes decide where they can. Then comes the file's name, and last what the sender claims. */
export const detectMime = async (source: {
  buffer?: Uint8Array;
  filePath?: string;
  headerMime?: Maybe;
  additionalMimeHints?: ReadonlyArray<Maybe>;
}): Promise<string | undefined> => {
  const claims = [source.headerMime, ...(source.additionalMimeHints ?? [])].map(normalizeMimeType);
  const hints = [mimeTypeFromFilePath(source.filePath), ...claims].filter((hint) => hint !== undefined);
  const found = source.buffer && (await (await import("file-type")).fileTypeFromBuffer(source.buffer));
  const sniffed = normalizeMimeType(found?.mime);
  return sniffed ? (hints.find((hint) => CONTENTS.get(sniffed)?.test(hint)) ?? sniffed) : hints[0];
};
