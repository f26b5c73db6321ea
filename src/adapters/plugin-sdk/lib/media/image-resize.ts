/** Making images smaller. Chela carries no image codec, so the system's `ffmpeg` does it. */
import { clampInt } from "../coerce/bounds.js";
import { extractErrorCode } from "../errors/inspect.js";
import { convert } from "./ffmpeg.js";
import { getImageMetadata } from "./image-size.js";

export const IMAGE_REDUCE_QUALITY_STEPS = [85, 75, 65, 55, 45, 35] as const;

/** A small file may unpack into gigabytes. */
const MAX_INPUT_PIXELS = 25_000_000;
const SIDES = [2048, 1536, 1280, 1024, 800];

export const isImageProcessorUnavailableError = (error: unknown): boolean =>
  extractErrorCode(error) === "media_program_missing";

/** The longest sides to try, from the largest down. */
export const buildImageResizeSideGrid = (maxSide: number, sideStart: number): number[] => {
  const sides = [sideStart, 1800, 1600, 1400, 1200, 1000, 800].map((side) => Math.min(side, maxSide));
  return [...new Set(sides)].filter((side) => side > 0).sort((a, b) => b - a);
};

const resize = async (buffer: Buffer, maxSide: number, mayGrow: boolean, encoding: string[]): Promise<Buffer> => {
  const size = await getImageMetadata(buffer);
  if (!size || size.width * size.height > MAX_INPUT_PIXELS) {
    const message = `Only a PNG, JPEG, GIF or WebP image of up to ${MAX_INPUT_PIXELS} pixels can be resized.`;
    throw Object.assign(new Error(message), { code: "unsupported-media-type" });
  }
  const side = clampInt(maxSide, 1, mayGrow ? Math.sqrt(MAX_INPUT_PIXELS) : Math.max(size.width, size.height));
  const scale = `scale=${side}:${side}:force_original_aspect_ratio=decrease`;
  return convert(buffer, ["-vf", scale, "-frames:v", "1", ...encoding, "-f", "image2pipe"]);
};

/** `quality` is from 1 to 100. */
export const resizeToJpeg = (params: {
  buffer: Buffer;
  maxSide: number;
  quality: number;
  withoutEnlargement?: boolean;
}): Promise<Buffer> => {
  // FFmpeg's own scale runs from 2, the best, to 31.
  const coarseness = clampInt(2 + (100 - params.quality) / 6, 2, 31);
  const encoding = ["-c:v", "mjpeg", "-pix_fmt", "yuvj420p", "-q:v", String(coarseness)];
  return resize(params.buffer, params.maxSide, params.withoutEnlargement === false, encoding);
};

type Optimized<Setting> = Setting & { buffer: Buffer; optimizedSize: number };

/** The first setting whose result fits, else the last. */
const firstToFit = async <Setting>(
  settings: readonly Setting[],
  maxBytes: number,
  encode: (setting: Setting) => Promise<Buffer>,
): Promise<Optimized<Setting>> => {
  for (const [index, setting] of settings.entries()) {
    const buffer = await encode(setting);
    if (buffer.length <= maxBytes || index === settings.length - 1) {
      return { ...setting, buffer, optimizedSize: buffer.length };
    }
  }
  throw new RangeError("Give at least one size to try.");
};

export const optimizeImageToJpeg = (
  buffer: Buffer,
  maxBytes: number,
): Promise<Optimized<{ resizeSide: number; quality: number }>> =>
  firstToFit(
    SIDES.flatMap((resizeSide) => [80, 50].map((quality) => ({ resizeSide, quality }))),
    maxBytes,
    ({ resizeSide, quality }) => resizeToJpeg({ buffer, maxSide: resizeSide, quality }),
  );

export const optimizeImageToPng = (
  buffer: Buffer,
  maxBytes: number,
  { sides = SIDES }: { sides?: readonly number[] } = {},
): Promise<Optimized<{ resizeSide: number; compressionLevel: number }>> =>
  firstToFit(
    sides.map((resizeSide) => ({ resizeSide, compressionLevel: 9 })),
    maxBytes,
    ({ resizeSide }) => resize(buffer, resizeSide, false, ["-c:v", "png", "-compression_level", "9"]),
  );
