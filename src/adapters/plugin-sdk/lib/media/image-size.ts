/** An image's size, from its header alone. */

export interface ImageMetadata {
  width: number;
  height: number;
}

const ORIENTATION_TAG = 0x0112;

/** EXIF's orientations 5 to 8 are a quarter turn. */
const isTurned = (tiff: Buffer): boolean => {
  const view = new DataView(tiff.buffer, tiff.byteOffset, tiff.length);
  const little = tiff.toString("latin1", 0, 2) === "II";
  const table = view.getUint32(4, little);
  for (let row = 0; row < view.getUint16(table, little); row++) {
    const at = table + 2 + row * 12;
    if (view.getUint16(at, little) === ORIENTATION_TAG) return view.getUint16(at + 8, little) >= 5;
  }
  return false;
};

const ofJpeg = (bytes: Buffer): [number, number] | undefined => {
  let turned = false;
  for (let at = 2; bytes[at] === 0xff; ) {
    const marker = bytes.readUInt8(at + 1);
    if (marker >= 0xc0 && marker <= 0xcf && ![0xc4, 0xc8, 0xcc].includes(marker)) {
      const [height, width] = [bytes.readUInt16BE(at + 5), bytes.readUInt16BE(at + 7)];
      return turned ? [height, width] : [width, height];
    }
    if (marker === 0xe1 && bytes.toString("latin1", at + 4, at + 8) === "Exif")
      turned = isTurned(bytes.subarray(at + 10));
    at += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
  return undefined;
};

const ofWebp = (bytes: Buffer): [number, number] => {
  const variant = bytes.toString("latin1", 12, 16);
  if (variant === "VP8X") return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (variant === "VP8 ") return [bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
  const packed = bytes.readUInt32LE(21);
  return [(packed & 0x3fff) + 1, ((packed >>> 14) & 0x3fff) + 1];
};

const sidesOf = (bytes: Buffer): [number, number] | undefined => {
  const start = bytes.toString("latin1", 0, 12);
  if (start.startsWith("\x89PNG")) return [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
  if (start.startsWith("GIF8")) return [bytes.readUInt16LE(6), bytes.readUInt16LE(8)];
  if (start.startsWith("RIFF") && start.endsWith("WEBP")) return ofWebp(bytes);
  return start.startsWith("\xff\xd8") ? ofJpeg(bytes) : undefined;
};

/** Of PNG, JPEG, GIF and WebP, as they are shown. Null for anything else, and for a header that is cut short. */
export const getImageMetadata = async (buffer: Buffer): Promise<ImageMetadata | null> => {
  try {
    const [width, height] = sidesOf(buffer) ?? [];
    return width && height ? { width, height } : null;
  } catch {
    return null;
  }
};
