/** Loading what a reply names as its media, wherever that is. */
import { stat } from "node:fs/promises";
import type { SsrFPolicy } from "../network/policy.js";
import { type FetchMediaOptions, readRemoteMediaBuffer } from "./download.js";
import { findProgram } from "./ffmpeg.js";
import { optimizeImageToJpeg } from "./image-resize.js";
import { inboundRootOf } from "./inbound-paths.js";
import { getFileExtension, kindFromMime, type MediaKind } from "./kinds.js";
import { maxBytesForKind, tooLarge } from "./limits.js";
import { admitLocalPath, LocalMediaAccessError, readLocalFile } from "./local-files.js";
import { detectMime, extensionForMime, mimeTypeFromFilePath } from "./mime.js";
import { bareSource, isHttpUrl, localPathOf } from "./references.js";
import { getDefaultMediaLocalRoots, getMediaDir } from "./roots.js";
import { extractOriginalFilename } from "./store.js";

export interface WebMediaResult {
  buffer: Buffer;
  contentType?: string;
  kind: MediaKind | undefined;
  fileName?: string;
}

export interface WebMediaOptions
  extends Pick<FetchMediaOptions, "fetchImpl" | "requestInit" | "readIdleTimeoutMs" | "trustExplicitProxyDns"> {
  /** By default, the limit of the media's kind. */
  maxBytes?: number;
  optimizeImages?: boolean;
  ssrfPolicy?: SsrFPolicy;
  proxyUrl?: string;
  /** Where a relative path starts. */
  workspaceDir?: string;
  /** In place of the default ones. "any" needs `readFile`, which must then do the checking. */
  localRoots?: readonly string[] | "any";
  inboundRoots?: readonly string[];
  /** The same as "any". */
  sandboxValidated?: boolean;
  readFile?: (filePath: string) => Promise<Buffer>;
  /** Takes only local files that are plainly media or documents. */
  hostReadCapability?: boolean;
}

type Loaded = Omit<WebMediaResult, "kind">;

const SHRINKABLE = /^image\/(?:jpeg|png|webp)$/;
const MAX_SHRINKABLE_BYTES = 32 * 1024 * 1024;

const readLocal = async (path: string, maxBytes: number, options: WebMediaOptions): Promise<Buffer> => {
  const { readFile, inboundRoots = [], localRoots = getDefaultMediaLocalRoots() } = options;
  let admitted = path;
  if (localRoots !== "any" && !options.sandboxValidated) {
    admitted = await admitLocalPath(path, [...localRoots, getMediaDir(), inboundRootOf(path, inboundRoots) ?? ""]);
  } else if (!readFile) {
    throw new LocalMediaAccessError("unsafe-bypass", "To read media outside any root, pass a readFile that checks it.");
  }
  if (!readFile) return readLocalFile(admitted, maxBytes);
  // The caller's reader may see files that this process does not.
  if (((await stat(admitted).catch(() => undefined))?.size ?? 0) > maxBytes) throw tooLarge(maxBytes);
  return readFile(admitted);
};

const isDocument = async (buffer: Buffer, path: string): Promise<boolean> => {
  const sniffed = await detectMime({ buffer });
  if (sniffed) return /^(?:image|audio|video)\/|pdf|zip|tar|7z|rar|cfb|officedocument|opendocument/.test(sniffed);
  return /\.(?:txt|md|csv|json|ya?ml)$/i.test(path) && !buffer.includes(0);
};

const loadLocal = async (source: string, maxBytes: number, options: WebMediaOptions): Promise<Loaded> => {
  const filePath = localPathOf(source, options.workspaceDir);
  const buffer = await readLocal(filePath, maxBytes, options);
  if (options.hostReadCapability && !(await isDocument(buffer, filePath))) {
    throw new LocalMediaAccessError("path-not-allowed", `${filePath} is not media, a document, an archive or text.`);
  }
  const contentType = await detectMime({ buffer, filePath });
  const name = extractOriginalFilename(filePath);
  return {
    buffer,
    contentType,
    fileName: getFileExtension(name) ? name : name + (extensionForMime(contentType) ?? ""),
  };
};

const loadRemote = (url: string, maxBytes: number, options: WebMediaOptions): Promise<Loaded> => {
  const { proxyUrl, fetchImpl, requestInit, readIdleTimeoutMs, ssrfPolicy, trustExplicitProxyDns } = options;
  const request = { url, maxBytes, fetchImpl, requestInit, readIdleTimeoutMs, ssrfPolicy, trustExplicitProxyDns };
  const dispatcherPolicy = proxyUrl
    ? { mode: "explicit-proxy" as const, proxyUrl, allowPrivateProxy: true }
    : undefined;
  return readRemoteMediaBuffer({ ...request, dispatcherPolicy });
};

const load = async (mediaUrl: string, options: WebMediaOptions): Promise<WebMediaResult> => {
  const source = bareSource(mediaUrl);
  const limitFor = (type?: string): number => options.maxBytes ?? maxBytesForKind(kindFromMime(type));
  const expected = mimeTypeFromFilePath(source);
  const shrinks = options.optimizeImages !== false && SHRINKABLE.test(expected ?? "") && !!findProgram("ffmpeg");
  const readLimit = Math.max(limitFor(expected), shrinks ? MAX_SHRINKABLE_BYTES : 0);
  const loaded = await (isHttpUrl(source) ? loadRemote : loadLocal)(source, readLimit, options);

  const limit = limitFor(loaded.contentType);
  if (loaded.buffer.length <= limit) return { ...loaded, kind: kindFromMime(loaded.contentType) };
  const smaller =
    shrinks && SHRINKABLE.test(loaded.contentType ?? "") && (await optimizeImageToJpeg(loaded.buffer, limit));
  if (!smaller || smaller.optimizedSize > limit) throw tooLarge(limit);
  const fileName = loaded.fileName?.replace(/\.\w+$/, ".jpg");
  return { buffer: smaller.buffer, contentType: "image/jpeg", kind: "image", fileName };
};

const loader =
  (fixed: WebMediaOptions) =>
  (
    mediaUrl: string,
    maxBytesOrOptions?: number | WebMediaOptions,
    options?: Pick<WebMediaOptions, "ssrfPolicy" | "localRoots">,
  ): Promise<WebMediaResult> => {
    const given =
      typeof maxBytesOrOptions === "object" ? maxBytesOrOptions : { ...options, maxBytes: maxBytesOrOptions };
    return load(mediaUrl, { ...given, ...fixed });
  };

/** An image that is over the limit is made smaller, where `ffmpeg` is installed. */
export const loadWebMedia = loader({});

export const loadWebMediaRaw = loader({ optimizeImages: false });
