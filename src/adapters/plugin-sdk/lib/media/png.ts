/** Drawing a small picture, such as a code to scan. */
import { crc32, deflateSync } from "node:zlib";

const SIGNATURE = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");
const EIGHT_BIT_RGBA = [8, 6, 0, 0, 0];

const word = (value: number): Buffer => Buffer.from([value >>> 24, value >>> 16, value >>> 8, value]);

const chunk = (type: string, data: Buffer): Buffer => {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([word(data.length), body, word(crc32(body))]);
};

/** A pixel outside the picture is passed over. */
export const fillPixel = (
  pixels: Buffer,
  x: number,
  y: number,
  width: number,
  r: number,
  g: number,
  b: number,
  a = 255,
): void => {
  const at = (y * width + x) * 4;
  if (x >= 0 && y >= 0 && x < width && at + 4 <= pixels.length) pixels.set([r, g, b, a], at);
};

export const encodePngRgba = (pixels: Buffer, width: number, height: number): Buffer => {
  const stride = width * 4;
  // Each row starts with a zero, which says that it is not filtered.
  const rows = Buffer.alloc((stride + 1) * height);
  for (let y = 0; y < height; y++) rows.set(pixels.subarray(y * stride, (y + 1) * stride), y * (stride + 1) + 1);
  const header = Buffer.concat([word(width), word(height), Buffer.from(EIGHT_BIT_RGBA)]);
  return Buffer.concat([
    SIGNATURE,
    chunk("IHDR", header),
    chunk("IDAT", deflateSync(rows)),
    chunk("IEND", Buffer.alloc(0)),
  ]);
};
