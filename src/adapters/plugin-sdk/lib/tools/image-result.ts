import type { AgentToolResult } from "../../../../domain/contract/tools.js";
import { asNonArrayRecord } from "../coerce/records.js";
import { ToolInputError } from "./tool-input-error.js";

/** What model providers commonly accept. */
const MAX_IMAGE_BYTES = 5 * 1024 * 1024;
const SIGNATURES = {
  "image/png": /^\x89PNG/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8/,
  "image/webp": /^RIFF.{4}WEBP/s,
};

/** Shows the model an image file. Images are not resized, so one that is too large is refused before it is read. */
export const imageResultFromFile = async (params: {
  label: string;
  path: string;
  extraText?: string;
  details?: Record<string, unknown>;
  imageSanitization?: { maxBytes?: number; maxDimensionPx?: number };
}): Promise<AgentToolResult<unknown>> => {
  const { label, path, extraText, details } = params;
  // Loaded only here, so that `channel-actions` bundles without Node.
  const { readFile, stat } = process.getBuiltinModule("fs/promises");
  const most = params.imageSanitization?.maxBytes ?? MAX_IMAGE_BYTES;
  const file = await stat(path);
  if (!file.isFile() || file.size > most)
    throw new ToolInputError(`${label}: give an image file of at most ${most} bytes.`);
  const buffer = await readFile(path);
  const mimeType = Object.entries(SIGNATURES).find(([, start]) => start.test(buffer.toString("latin1", 0, 12)))?.[0];
  if (!mimeType) throw new ToolInputError(`${label}: the file is not a PNG, JPEG, GIF or WebP image.`);
  return {
    content: [
      ...(extraText ? [{ type: "text", text: extraText } as const] : []),
      { type: "image", data: buffer.toString("base64"), mimeType },
    ],
    details: { path, ...details, media: { ...asNonArrayRecord(details?.media), mediaUrl: path } },
  };
};
