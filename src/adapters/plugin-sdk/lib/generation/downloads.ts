import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { asPositiveFiniteNumber } from "../coerce/numbers.js";
import { assertProviderBinaryResponseContent } from "../http/bodies.js";
import {
  createProviderOperationDeadline,
  createProviderOperationTimeoutResolver,
  type ProviderOperationDeadline,
} from "../http/deadline.js";
import { readResponseWithLimit } from "../http/streams.js";
import { MAX_VIDEO_BYTES, maxBytesForKind } from "../media/limits.js";
import { extensionForMime } from "../media/mime.js";
import { fetchProviderDownloadResponse } from "../providers/requests/send.js";

/** `agents.defaults.mediaMaxMb`, or else the kind's own limit. */
export const resolveGeneratedMediaMaxBytes = (
  cfg: OpenClawConfig | undefined,
  kind: "image" | "audio" | "video",
): number => {
  const megabytes = asPositiveFiniteNumber(cfg?.agents?.defaults?.mediaMaxMb);
  return megabytes ? Math.floor(megabytes * 1024 * 1024) : maxBytesForKind(kind);
};

interface Fetched {
  response: Response;
  release?: () => Promise<void>;
}

export interface VideoDownload {
  url: string;
  label: string;
  provider: string;
  requestFailedMessage: string;
  timeoutMs?: number | (() => number);
  defaultTimeoutMs: number;
  chunkTimeoutMs?: number;
  /** Not guarded. A plugin that wants the guard gives `fetchResponse`. */
  fetchFn: typeof fetch;
  fetchResponse?: (limits: { deadline: ProviderOperationDeadline; timeoutMs: () => number }) => Promise<Fetched>;
  maxBytes?: number;
  /** Refuses an answer that is empty, or whose type is not a video's. */
  validateBinaryResponse?: boolean;
  index?: number;
  metadata?: Record<string, unknown>;
}

/** One deadline covers the request and the body. */
export const downloadGeneratedVideoAsset = async (
  params: VideoDownload,
): Promise<{ buffer: Buffer; mimeType: string; fileName: string; metadata?: Record<string, unknown> }> => {
  const { label, defaultTimeoutMs, chunkTimeoutMs, metadata, maxBytes = MAX_VIDEO_BYTES, index = 0 } = params;
  const deadline = createProviderOperationDeadline({ label, timeoutMs: params.timeoutMs ?? defaultTimeoutMs });
  const timeoutMs = createProviderOperationTimeoutResolver({
    deadline,
    defaultTimeoutMs: deadline.timeoutMs ?? defaultTimeoutMs,
  });
  const { response, release }: Fetched = (await params.fetchResponse?.({ deadline, timeoutMs })) ?? {
    response: await fetchProviderDownloadResponse({ ...params, deadline, init: { method: "GET" } }),
  };
  try {
    if (params.validateBinaryResponse) assertProviderBinaryResponseContent(response, label, "video");
    const buffer = await readResponseWithLimit(response, maxBytes, { timeoutMs, chunkTimeoutMs });
    if (params.validateBinaryResponse && buffer.length === 0) throw new Error(`${label}: the video is empty.`);
    const mimeType = response.headers.get("content-type")?.trim() || "video/mp4";
    const fileName = `video-${index + 1}${extensionForMime(mimeType) ?? ".mp4"}`;
    return { buffer, mimeType, fileName, ...(metadata && { metadata }) };
  } finally {
    await release?.();
  }
};
