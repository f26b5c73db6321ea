/** A message's attachments: as a list of facts, and as the older parallel fields. Position is an attachment's identity. */

import type { InboundContext } from "../../../../domain/contract/channel-host.js";
import { asPositiveFiniteNumber } from "../coerce/numbers.js";
import { normalizeOptionalString as textOf } from "../coerce/strings.js";
import { type MediaKind, mediaKindFromMime, normalizeMimeType } from "../media/kinds.js";

export interface InboundMediaFacts {
  path?: string;
  url?: string;
  contentType?: string;
  kind?: MediaKind;
  fileName?: string;
  sizeBytes?: number;
  durationMs?: number;
  width?: number;
  height?: number;
  transcribed?: boolean;
  messageId?: string;
}

export type ChannelInboundMediaInput = { [Key in keyof InboundMediaFacts]?: InboundMediaFacts[Key] | null };

export type HistoryMediaEntry = Omit<InboundMediaFacts, "fileName" | "sizeBytes" | "transcribed">;

type Inputs = ReadonlyArray<ChannelInboundMediaInput> | null | undefined;

interface Defaults {
  kind?: MediaKind;
  messageId?: string;
  transcribed?: (media: ChannelInboundMediaInput, index: number) => boolean;
}

const UNKNOWN_TYPE = "application/octet-stream";

const kindOfType = (type: string | null | undefined): MediaKind | undefined => {
  const mime = normalizeMimeType(type);
  return mime === UNKNOWN_TYPE ? undefined : mediaKindFromMime(mime);
};

export const toInboundMediaFacts = (media: Inputs, defaults: Defaults = {}): InboundMediaFacts[] =>
  (media ?? []).map((one, index) => ({
    path: textOf(one.path),
    url: textOf(one.url),
    contentType: textOf(one.contentType),
    kind: one.kind ?? defaults.kind ?? kindOfType(one.contentType),
    fileName: textOf(one.fileName),
    sizeBytes: one.sizeBytes ?? undefined,
    durationMs: asPositiveFiniteNumber(one.durationMs),
    width: asPositiveFiniteNumber(one.width),
    height: asPositiveFiniteNumber(one.height),
    transcribed: one.transcribed === true || defaults.transcribed?.(one, index) === true,
    messageId: textOf(one.messageId) ?? defaults.messageId,
  }));

export const toHistoryMediaEntries = (media: Inputs, defaults?: Defaults): HistoryMediaEntry[] =>
  toInboundMediaFacts(media, defaults).map(({ fileName, sizeBytes, transcribed, ...entry }) => entry);

export type ChannelInboundMediaPayload = Pick<
  InboundContext,
  "MediaPath" | "MediaPaths" | "MediaUrl" | "MediaUrls" | "MediaType" | "MediaTypes"
> & { MediaTranscribedIndexes?: number[] };

/** A gap is an empty string, so that the lists stay in step. */
export const buildChannelInboundMediaPayload = (media: Inputs): ChannelInboundMediaPayload => {
  const facts = media ?? [];
  const column = (read: (one: ChannelInboundMediaInput) => string | null | undefined): string[] | undefined =>
    facts.some(read) ? facts.map((one) => read(one) ?? "") : undefined;
  const MediaPaths = column(({ path }) => path);
  const MediaUrls = column(({ url, path }) => url ?? path);
  const MediaTypes = column(({ contentType, kind }) => contentType ?? kind);
  const transcribed = facts.flatMap((one, index) => (one.transcribed ? [index] : []));
  return {
    MediaPath: MediaPaths?.[0] || undefined,
    MediaUrl: MediaUrls?.[0] || undefined,
    MediaType: MediaTypes?.[0] || undefined,
    MediaPaths,
    MediaUrls,
    MediaTypes,
    MediaTranscribedIndexes: transcribed.length > 0 ? transcribed : undefined,
  };
};

const listOf = <T>(list: T[] | undefined, only?: T): T[] =>
  Array.isArray(list) && list.length > 0 ? list : only ? [only] : [];

/** `ctx.media`, with its gaps filled from the parallel fields. */
export const mediaFactsOf = (ctx: InboundContext): InboundMediaFacts[] => {
  const stated = listOf<InboundMediaFacts>(ctx.media);
  const paths = listOf(ctx.MediaPaths, ctx.MediaPath);
  const urls = listOf(ctx.MediaUrls, ctx.MediaUrl);
  const types = listOf(ctx.MediaTypes, ctx.MediaType);
  const length = Math.max(stated.length, paths.length, urls.length, types.length);
  const merged = Array.from({ length }, (_, index): InboundMediaFacts => {
    const one = stated[index] ?? {};
    const path = one.path ?? textOf(paths[index]);
    // The parallel fields repeat a path for a missing URL, and a kind for a missing type.
    const url = one.url ?? (urls[index] === one.path ? undefined : textOf(urls[index]));
    const type = one.contentType ?? (types[index] === one.kind ? undefined : textOf(types[index]));
    const contentType = type ?? (!one.kind && (path ?? url) ? UNKNOWN_TYPE : undefined);
    return {
      ...one,
      path,
      url,
      contentType,
      transcribed: one.transcribed || ctx.MediaTranscribedIndexes?.includes(index),
    };
  });
  return toInboundMediaFacts(merged).map((facts, index) => ({ ...merged[index], ...facts }));
};
