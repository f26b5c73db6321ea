/** A channel's `streaming` settings. The flat keys that came before them count too: older plugins' schemas have those. */

import type { Open, OpenClawConfig } from "../../../../domain/contract/values.js";
import { isRecord } from "../../../../domain/data.js";
import { resolveTextChunkLimit, settingsChain } from "../../../../domain/messaging/chunk-settings.js";
import { resolveIntegerOption } from "../coerce/bounds.js";
import { asPositiveSafeInteger } from "../coerce/numbers.js";
import { asOptionalRecord } from "../coerce/records.js";
import { normalizeOptionalLowercaseString } from "../coerce/strings.js";

const MODES = ["off", "partial", "block", "progress"] as const;

export type StreamingMode = (typeof MODES)[number];

/** A channel's or an account's section of the config. */
export type StreamingEntry = Open | null | undefined;

export interface ChannelDraftStreamingChunking {
  minChars: number;
  maxChars: number;
  breakPreference: "paragraph" | "newline" | "sentence";
}

const flag = (...values: unknown[]): boolean | undefined => values.find((value) => typeof value === "boolean");

const oneOf = <const T>(choices: readonly T[], ...values: unknown[]): T | undefined =>
  values.find((value) => choices.includes(value as T)) as T | undefined;

export const getChannelStreamingConfigObject = (entry: StreamingEntry): Open | undefined =>
  asOptionalRecord(entry?.streaming);

const streaming = (entry: StreamingEntry): Open => getChannelStreamingConfigObject(entry) ?? {};

const configuredMode = (entry: StreamingEntry): StreamingMode | undefined => {
  const named = [streaming(entry).mode, entry?.streaming, entry?.streamMode].map(normalizeOptionalLowercaseString);
  const switched = flag(entry?.streaming);
  return oneOf(MODES, ...named) ?? (switched === undefined ? undefined : switched ? "partial" : "off");
};

export const resolveChannelPreviewStreamMode = (entry: StreamingEntry, defaultMode: StreamingMode): StreamingMode =>
  configuredMode(entry) ?? defaultMode;

export const resolveChannelStreamingChunkMode = (entry: StreamingEntry) =>
  oneOf(["length", "newline"], streaming(entry).chunkMode, entry?.chunkMode);

export const resolveChannelStreamingNativeTransport = (entry: StreamingEntry): boolean | undefined =>
  flag(streaming(entry).nativeTransport, entry?.nativeStreaming);

/** With a `policy` there is always an answer: a preview that was asked for wins over the agents' default. */
export const resolveChannelStreamingBlockEnabled = (
  entry: StreamingEntry,
  policy?: { previewAvailable: boolean; blockStreamingDefault?: "off" | "on" },
): boolean | undefined => {
  const chosen = flag(streaming(entry).block?.enabled, entry?.blockStreaming);
  if (chosen !== undefined || !policy) return chosen;
  const previews = policy.previewAvailable && (configuredMode(entry) ?? "off") !== "off";
  return !previews && policy.blockStreamingDefault === "on";
};

export const resolveChannelStreamingBlockCoalesce = (entry: StreamingEntry): Open | undefined =>
  [streaming(entry).block?.coalesce, entry?.blockStreamingCoalesce].find(isRecord);

export const resolveChannelStreamingPreviewChunk = (entry: StreamingEntry): Open | undefined =>
  [streaming(entry).preview?.chunk, entry?.draftChunk].find(isRecord);

export const resolveChannelProgressDraftConfig = (entry: StreamingEntry): Open =>
  asOptionalRecord(streaming(entry).progress) ?? {};

const progress = resolveChannelProgressDraftConfig;

export const resolveChannelStreamingPreviewToolProgress = (
  entry: StreamingEntry,
  defaultValue = true,
  mode = configuredMode(entry),
): boolean =>
  flag(mode === "progress" ? progress(entry).toolProgress : undefined, streaming(entry).preview?.toolProgress) ??
  defaultValue;

export const resolveChannelStreamingProgressCommentary = (
  entry: StreamingEntry,
  defaultValue = false,
  mode = configuredMode(entry),
): boolean => mode === "progress" && (flag(progress(entry).commentary) ?? defaultValue);

export const resolveChannelStreamingProgressNarration = (entry: StreamingEntry, defaultValue = true): boolean =>
  flag(progress(entry).narration) ?? defaultValue;

export const resolveChannelStreamingPreviewCommandText = (
  entry: StreamingEntry,
  defaultValue: "raw" | "status" = "status",
) => oneOf(["raw", "status"], progress(entry).commandText, streaming(entry).preview?.commandText) ?? defaultValue;

/** Whether the preview shows tools' progress, so that separate messages about it would repeat it. */
export const resolveChannelStreamingSuppressDefaultToolProgressMessages = (
  entry: StreamingEntry,
  options: {
    draftStreamActive?: boolean;
    mode?: StreamingMode;
    previewToolProgressEnabled?: boolean;
    previewStreamingEnabled?: boolean;
  } = {},
): boolean => {
  const mode = options.mode ?? configuredMode(entry) ?? "off";
  if (mode === "off" || options.draftStreamActive === false || options.previewStreamingEnabled === false) return false;
  if (mode === "progress" || options.draftStreamActive) return true;
  return options.previewToolProgressEnabled ?? resolveChannelStreamingPreviewToolProgress(entry);
};

export const resolveChannelProgressDraftMaxLines = (entry: StreamingEntry, defaultValue = 8): number =>
  asPositiveSafeInteger(progress(entry).maxLines) ?? defaultValue;

export const resolveChannelProgressDraftMaxLineChars = (entry: StreamingEntry, defaultValue = 120): number =>
  asPositiveSafeInteger(progress(entry).maxLineChars) ?? defaultValue;

export const resolveChannelProgressDraftRender = (entry: StreamingEntry, defaultValue: "text" | "rich" = "text") =>
  oneOf(["text", "rich"], progress(entry).render) ?? defaultValue;

export const resolveChannelDraftStreamingChunking = (
  cfg: OpenClawConfig | undefined,
  channelId: string,
  accountId: string | null | undefined,
  options: { fallbackLimit: number },
): ChannelDraftStreamingChunking => {
  const chain = settingsChain(cfg, channelId, accountId).map(asOptionalRecord);
  const chunk = chain.map(resolveChannelStreamingPreviewChunk).find(Boolean) ?? {};
  const limit = resolveTextChunkLimit(cfg, channelId, accountId, options);
  const maxChars = resolveIntegerOption(chunk.maxChars, 800, { min: 1, max: limit });
  return {
    minChars: resolveIntegerOption(chunk.minChars, 200, { min: 1, max: maxChars }),
    maxChars,
    breakPreference: oneOf(["newline", "sentence"], chunk.breakPreference) ?? "paragraph",
  };
};
