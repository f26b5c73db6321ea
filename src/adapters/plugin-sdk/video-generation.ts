import { normalizeOptionalString } from "./lib/coerce/strings.js";

export const DEFAULT_VIDEO_GENERATION_DURATION_SECONDS = 5;

export const DEFAULT_VIDEO_GENERATION_TIMEOUT_MS = 120_000;

export const DEFAULT_VIDEO_RESOLUTION_TO_SIZE = { "480P": "832*480", "720P": "1280*720", "1080P": "1920*1080" };

type Sources = ReadonlyArray<{ url?: string }>;

export const resolveVideoGenerationReferenceUrls = (images: Sources = [], videos: Sources = []): string[] =>
  [...images, ...videos].flatMap(({ url }) => normalizeOptionalString(url) ?? []);
