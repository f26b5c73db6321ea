/** Media on its way out, under the access that the host gave with the send. */
import { saveRemoteMedia } from "./download.js";
import { MEDIA_MAX_BYTES } from "./limits.js";
import { loadWebMedia, type WebMediaOptions, type WebMediaResult } from "./load.js";
import { admitLocalPath, LocalMediaAccessError, readLocalFile } from "./local-files.js";
import { isHttpUrl, localPathOf } from "./references.js";
import { pluginFileRoots } from "./roots.js";
import { type SavedMedia, saveMediaBuffer } from "./store.js";

export interface OutboundMediaAccess extends Pick<WebMediaOptions, "readFile" | "workspaceDir"> {
  localRoots?: readonly string[];
}

const PASSED_ON = [
  "maxBytes",
  "proxyUrl",
  "fetchImpl",
  "requestInit",
  "trustExplicitProxyDns",
  "optimizeImages",
] as const;

export interface OutboundMediaLoadOptions extends Pick<WebMediaOptions, (typeof PASSED_ON)[number] | "workspaceDir"> {
  /** Its members win over the older, flat ones. */
  mediaAccess?: OutboundMediaAccess;
  mediaLocalRoots?: WebMediaOptions["localRoots"];
  mediaReadFile?: WebMediaOptions["readFile"];
}

export const buildOutboundMediaLoadOptions = (params: OutboundMediaLoadOptions = {}): WebMediaOptions => {
  const { mediaAccess: access, mediaLocalRoots } = params;
  const localRoots = [access?.localRoots, mediaLocalRoots].find((roots) => roots?.length);
  const readFile = access?.readFile ?? params.mediaReadFile;
  if (readFile && !localRoots) {
    throw new LocalMediaAccessError("unsafe-bypass", "A readFile needs its roots. Pass mediaAccess.localRoots too.");
  }
  const workspaceDir = access?.workspaceDir ?? params.workspaceDir;
  const options = { localRoots, readFile, hostReadCapability: readFile && true, workspaceDir };
  const entries = [...PASSED_ON.map((key) => [key, params[key]]), ...Object.entries(options)];
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
};

export const loadOutboundMediaFromUrl = async (
  mediaUrl: string,
  options?: OutboundMediaLoadOptions,
): Promise<WebMediaResult> => loadWebMedia(mediaUrl, buildOutboundMediaLoadOptions(options));

/** For a service that takes its attachments as files. */
export const resolveOutboundAttachmentFromUrl = async (
  mediaUrl: string,
  maxBytes: number,
  { mediaAccess, localRoots, readFile }: OutboundMediaAccess & { mediaAccess?: OutboundMediaAccess } = {},
): Promise<{ path: string; contentType?: string }> => {
  const options = { maxBytes, mediaAccess, mediaLocalRoots: localRoots, mediaReadFile: readFile };
  const media = await loadOutboundMediaFromUrl(mediaUrl, options);
  const { path, contentType } = await saveMediaBuffer(
    media.buffer,
    media.contentType,
    "outbound",
    maxBytes,
    media.fileName,
  );
  return { path, contentType };
};

/** Copies a URL, or a file that the plugin has made, into the store. */
export const saveMediaSource = async (
  source: string,
  headers?: Record<string, string>,
  subdir = "",
  maxBytes = MEDIA_MAX_BYTES,
): Promise<SavedMedia> => {
  if (isHttpUrl(source)) return saveRemoteMedia({ url: source, requestInit: { headers }, subdir, maxBytes });
  const buffer = await readLocalFile(await admitLocalPath(localPathOf(source), pluginFileRoots()), maxBytes);
  return saveMediaBuffer(buffer, undefined, subdir, maxBytes, undefined, source);
};
