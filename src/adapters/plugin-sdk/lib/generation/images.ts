import { isRecord, lowered } from "../../../../domain/data.js";
import { normalizeOptionalString as textOf } from "../coerce/strings.js";
import { canonicalizeBase64 } from "../media/base64.js";
import { MAX_IMAGE_BYTES } from "../media/limits.js";

export interface GeneratedImageAsset {
  buffer: Buffer;
  mimeType: string;
  fileName?: string;
  revisedPrompt?: string;
}

export interface SourceImage {
  buffer: Buffer;
  mimeType?: string;
  fileName?: string;
}

export interface ImageNaming {
  defaultMimeType?: string;
  fileNamePrefix?: string;
  /** For an image that names no type, go by its first bytes. */
  sniffMimeType?: boolean;
}

const PNG = "image/png";

/** Room for the images in base64, and for the JSON around them. */
export const resolveInlineImageJsonResponseMaxBytes = (maxImages: number, maxImageBytes: number): number =>
  Math.ceil((Math.max(1, Math.trunc(maxImages)) * (maxImageBytes > 0 ? maxImageBytes : MAX_IMAGE_BYTES) * 4) / 3) +
  1024 * 1024;

/** Without a dot. */
export const imageFileExtensionForMimeType = (mimeType: string | undefined, fallback = "png"): string => {
  const type = lowered(mimeType?.split(";")[0]);
  if (/jpe?g/.test(type)) return "jpg";
  return type.includes("svg") ? "svg" : (/\/(.+)/.exec(type)?.[1] ?? fallback);
};

const SIGNATURES = { "image/jpeg": /^ffd8ff/, [PNG]: /^89504e47.{8}/, "image/webp": /^52494646.{8}57454250/ };

export const sniffImageMimeType = (buffer: Buffer, fallback = PNG): { mimeType: string; extension: string } => {
  const start = buffer.toString("hex", 0, 12);
  const mimeType = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0] ?? fallback;
  return { mimeType, extension: imageFileExtensionForMimeType(mimeType) };
};

export const toImageDataUrl = ({ buffer, mimeType, defaultMimeType }: SourceImage & ImageNaming): string =>
  `data:${textOf(mimeType) ?? textOf(defaultMimeType) ?? PNG};base64,${buffer.toString("base64")}`;

export const parseImageDataUrl = (dataUrl: string): { mimeType: string; base64: string } | undefined => {
  const [head, mimeType] = /^data:(image\/[^;,]+)(?:;[^,]*)?;base64,/i.exec(dataUrl) ?? [];
  const base64 = head && canonicalizeBase64(dataUrl.slice(head.length));
  return mimeType && base64 ? { mimeType, base64 } : undefined;
};

const nameOf = (index: number, mimeType: string | undefined, prefix: string | undefined): string =>
  `${textOf(prefix) ?? "image"}-${index + 1}.${imageFileExtensionForMimeType(mimeType)}`;

export const generatedImageAssetFromBase64 = (
  params: ImageNaming & { base64: string | undefined; index: number; mimeType?: string; revisedPrompt?: string },
): GeneratedImageAsset | undefined => {
  const base64 = params.base64 && canonicalizeBase64(params.base64);
  if (!base64) return undefined;
  const buffer = Buffer.from(base64, "base64");
  const usual = textOf(params.defaultMimeType) ?? PNG;
  const mimeType =
    textOf(params.mimeType) ?? (params.sniffMimeType ? sniffImageMimeType(buffer, usual).mimeType : usual);
  const revisedPrompt = textOf(params.revisedPrompt);
  const fileName = nameOf(params.index, mimeType, params.fileNamePrefix);
  return { buffer, mimeType, fileName, ...(revisedPrompt && { revisedPrompt }) };
};

export const generatedImageAssetFromDataUrl = (params: {
  dataUrl: string;
  index: number;
  fileNamePrefix?: string;
}): GeneratedImageAsset | undefined => {
  const parsed = parseImageDataUrl(params.dataUrl);
  return parsed && generatedImageAssetFromBase64({ ...params, ...parsed });
};

export const generatedImageAssetFromOpenAiCompatibleEntry = (
  entry: Record<string, unknown>,
  index: number,
  naming?: ImageNaming,
): GeneratedImageAsset | undefined =>
  generatedImageAssetFromBase64({
    ...naming,
    index,
    base64: textOf(entry.b64_json),
    mimeType: textOf(entry.mime_type),
    revisedPrompt: textOf(entry.revised_prompt),
  });

/** What is malformed is left out, unless there is a `malformedResponseError` to throw. */
export const parseOpenAiCompatibleImageResponse = (
  payload: unknown,
  { malformedResponseError, ...naming }: ImageNaming & { malformedResponseError?: string } = {},
): GeneratedImageAsset[] => {
  const malformed = (): [] => {
    if (malformedResponseError) throw new Error(malformedResponseError);
    return [];
  };
  const entries = isRecord(payload) ? (payload.data ?? []) : undefined;
  if (!Array.isArray(entries)) return malformed();
  return entries.flatMap(
    (entry, index) =>
      (isRecord(entry) && generatedImageAssetFromOpenAiCompatibleEntry(entry, index, naming)) || malformed(),
  );
};

export const imageSourceUploadFileName = (params: ImageNaming & { image: SourceImage; index: number }): string =>
  textOf(params.image.fileName) ??
  nameOf(params.index, textOf(params.image.mimeType) ?? params.defaultMimeType, params.fileNamePrefix);
