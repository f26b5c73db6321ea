import { definedFields, isRecord } from "../../domain/data.js";
import { normalizeOptionalString as textOf } from "./lib/coerce/strings.js";
import { readProviderBinaryResponse } from "./lib/http/bodies.js";
import { canonicalizeBase64 } from "./lib/media/base64.js";
import { normalizeMimeType } from "./lib/media/kinds.js";
import { MAX_AUDIO_BYTES } from "./lib/media/limits.js";
import { extensionForMime } from "./lib/media/mime.js";
import { fetchProviderDownloadResponse } from "./lib/providers/requests/send.js";

export interface GeneratedMusicAsset {
  buffer: Buffer;
  mimeType: string;
  fileName: string;
  metadata?: Record<string, unknown>;
}

export interface GeneratedMusicFileCandidate {
  url: string;
  mimeType?: string;
  fileName?: string;
}

/** Under each key there may be a URL, or an object that has one. */
export const extractGeneratedMusicFileCandidates = (
  payload: unknown,
  keys: readonly string[] = ["audio", "audio_file"],
): GeneratedMusicFileCandidate[] =>
  keys.flatMap((key) => {
    const given = isRecord(payload) ? payload[key] : undefined;
    const file: Record<string, unknown> = isRecord(given) ? given : { url: given };
    const url = textOf(file.url);
    return url ? definedFields({ url, mimeType: textOf(file.content_type), fileName: textOf(file.file_name) }) : [];
  });

const trackOf = (buffer: Buffer, mimeType: string, index = 0, fileName?: string): GeneratedMusicAsset => ({
  buffer,
  mimeType,
  fileName: fileName ?? `track-${index + 1}${extensionForMime(mimeType) ?? ".mp3"}`,
});

export const generatedMusicAssetFromBase64 = (params: {
  base64: string;
  mimeType: string;
  index?: number;
  fileName?: string;
}): GeneratedMusicAsset => {
  const base64 = canonicalizeBase64(params.base64);
  if (!base64) throw new Error("The generated music is not valid base64.");
  return trackOf(Buffer.from(base64, "base64"), params.mimeType, params.index, params.fileName);
};

/** Not guarded: the plugin vouches for the address, through its `fetchFn`. */
export const downloadGeneratedMusicAsset = async (params: {
  candidate: GeneratedMusicFileCandidate;
  timeoutMs: number;
  fetchFn: typeof fetch;
  provider: string;
  requestFailedMessage: string;
  index?: number;
  maxBytes?: number;
}): Promise<GeneratedMusicAsset> => {
  const { candidate, timeoutMs, maxBytes = MAX_AUDIO_BYTES } = params;
  const response = await fetchProviderDownloadResponse({ ...params, url: candidate.url, init: { method: "GET" } });
  const buffer = await readProviderBinaryResponse(response, params.requestFailedMessage, "audio", {
    maxBytes,
    timeoutMs,
  });
  const types = [response.headers.get("content-type"), candidate.mimeType].map(normalizeMimeType);
  const mimeType = types.find((type) => type && !type.endsWith("/octet-stream")) ?? "audio/mpeg";
  return { ...trackOf(buffer, mimeType, params.index, candidate.fileName), metadata: { url: candidate.url } };
};
