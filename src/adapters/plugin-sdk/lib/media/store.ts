/** Saved media: `<state>/media/<subdir>/<name>---<uuid>.<extension>`, for its owner alone. */
import { randomUUID } from "node:crypto";
import { lstat, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { basename, join, win32 } from "node:path";
import { Readable } from "node:stream";
import { limitBytes } from "../http/streams.js";
import { getFileExtension } from "./kinds.js";
import { MEDIA_MAX_BYTES, tooLarge } from "./limits.js";
import { LocalMediaAccessError, readLocalFile } from "./local-files.js";
import { detectMime, extensionForMime } from "./mime.js";
import { pruneIfDue, STORED_NAME } from "./pruning.js";
import { storePath } from "./references.js";

export interface SavedMedia {
  id: string;
  path: string;
  size: number;
  contentType?: string;
}

const SNIFF_BYTES = 64 * 1024;

/** Fifty characters of four bytes each leave room for the rest in a name of 255 bytes. */
const safeStem = (fileName: string): string => {
  const plain = win32.parse(fileName).name.replace(/[^\p{L}\p{N}.-]+/gu, "_");
  return [...plain.replace(/^[_.-]+/, "")].slice(0, 50).join("").replace(/_$/, "");
};

const safeExtension = (fileName?: string): string =>
  /^\.[a-z\d]{1,10}$/.exec(getFileExtension(fileName) ?? "")?.[0] ?? "";

/** The name that a stored file came with. */
export const extractOriginalFilename = (filePath: string): string => {
  const name = win32.basename(filePath) || "file.bin";
  return name.includes("---") ? name.replace(STORED_NAME, "$1") : name;
};

export const ensureMediaDir = async (subdir = ""): Promise<string> => {
  const dir = storePath(subdir);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  return dir;
};

/** The file gets its name only when it is whole, and nothing is left of one that fails. */
export const saveMediaStream = async (
  stream: AsyncIterable<unknown>,
  claimedType?: string,
  subdir = "inbound",
  maxBytes = MEDIA_MAX_BYTES,
  originalFilename?: string,
  detectionFilePathHint?: string,
): Promise<SavedMedia> => {
  const dir = await ensureMediaDir(subdir);
  await pruneIfDue();
  const uuid = randomUUID();
  const draft = join(dir, `${uuid}.part`);
  const head: Buffer[] = [];
  let size = 0;
  async function* measured(): AsyncGenerator<Buffer> {
    for await (const chunk of limitBytes(stream, { maxBytes, onOverflow: () => tooLarge(maxBytes) })) {
      if (size < SNIFF_BYTES) head.push(Buffer.from(chunk.subarray(0, SNIFF_BYTES - size)));
      size += chunk.length;
      yield chunk;
    }
  }
  try {
    await writeFile(draft, measured(), { mode: 0o600, flag: "wx" });
    const filePath = originalFilename ?? detectionFilePathHint;
    const contentType = await detectMime({ buffer: Buffer.concat(head), headerMime: claimedType, filePath });
    const stem = safeStem(originalFilename ?? "");
    const id = `${stem && `${stem}---`}${uuid}${extensionForMime(contentType) ?? safeExtension(filePath)}`;
    await rename(draft, join(dir, id));
    return { id, path: join(dir, id), size, contentType };
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
};

export const saveMediaBuffer = (
  buffer: Uint8Array,
  contentType?: string,
  subdir?: string,
  maxBytes?: number,
  originalFilename?: string,
  detectionFilePathHint?: string,
): Promise<SavedMedia> =>
  saveMediaStream(Readable.from([buffer]), contentType, subdir, maxBytes, originalFilename, detectionFilePathHint);

export const resolveMediaBufferPath = async (id: string, subdir = "inbound"): Promise<string> => {
  const path = storePath(subdir, id);
  if ((await lstat(path).catch(() => undefined))?.isFile()) return path;
  throw new LocalMediaAccessError("not-found", `The media store has no file ${basename(path)}. It may have expired.`);
};

export const readMediaBuffer = async (
  id: string,
  subdir?: string,
  maxBytes = MEDIA_MAX_BYTES,
): Promise<{ id: string; path: string; buffer: Buffer; size: number }> => {
  const path = await resolveMediaBufferPath(id, subdir);
  const buffer = await readLocalFile(path, maxBytes);
  return { id, path, buffer, size: buffer.length };
};

export const deleteMediaBuffer = async (id: string, subdir = "inbound"): Promise<void> =>
  rm(storePath(subdir, id), { force: true });
