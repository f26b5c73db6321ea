/** Media that a chat service fetches from us: kept for a while in a plugin's state stores, under a secret URL. */
import { randomBytes } from "node:crypto";
import type { KeyedStore } from "../../../../domain/contract/state.js";
import { sanitizeUntrustedFileName } from "../files/paths.js";
import { createAsyncLock } from "../timing/keyed-queue.js";
import { normalizeMimeType } from "./kinds.js";
import { loadOutboundMediaFromUrl, type OutboundMediaLoadOptions } from "./outbound.js";

export interface HostedOutboundMediaMetadata {
  routePath: string;
  token: string;
  contentType?: string;
  fileName?: string;
  expiresAt: number;
  byteLength: number;
}

export type HostedOutboundMediaMetaRecord = HostedOutboundMediaMetadata & { id: string; chunkCount: number };

export interface HostedOutboundMediaChunkRecord {
  id: string;
  index: number;
  dataBase64: string;
}

export interface HostedOutboundMediaEntry {
  metadata: HostedOutboundMediaMetadata;
  buffer: Buffer;
}

type Rows<T> = Pick<KeyedStore<T>, "register" | "lookup" | "delete" | "entries" | "clear">;

export interface CreateHostedOutboundMediaStoreOptions {
  metadataStore: Rows<HostedOutboundMediaMetaRecord>;
  chunkStore: Rows<HostedOutboundMediaChunkRecord>;
  ttlMs: number;
  resolveExpiresAtMs: (ttlMs: number) => number | undefined;
  createId?: () => string;
  createToken?: () => string;
  rawChunkBytes?: number;
  maxEntries?: number;
  maxChunkRows?: number;
  maxTotalBytes?: number;
  /** Gives `maxChunkRows` its default, with `maxEntries`. */
  chunkRowsPerEntryBudget?: number;
  /** How long the bytes outlast their URL, so that a download that has begun can end. */
  postExpiryRetentionMs?: number;
  overflowPolicy?: "evict-oldest" | "reject-new";
}

interface PrepareParams extends Pick<OutboundMediaLoadOptions, "mediaAccess" | "proxyUrl" | "requestInit"> {
  mediaUrl: string;
  routePath: string;
  publicBaseUrl: string;
  maxBytes: number;
  /** Throws to refuse the media, before anything is stored. */
  validateBeforePersist?: (media: { buffer: Buffer; contentType?: string; fileName?: string }) => void | Promise<void>;
}

/** The plugin's route must check the token itself. */
export interface HostedOutboundMediaStore {
  prepareUrl(params: PrepareParams): Promise<string>;
  readMetadata(id: string, nowMs?: number): Promise<HostedOutboundMediaMetadata | null>;
  read(id: string, nowMs?: number): Promise<HostedOutboundMediaEntry | null>;
  delete(id: string): Promise<void>;
  cleanupExpired(nowMs?: number): Promise<void>;
  clear(): Promise<void>;
}

type MetaRecord = HostedOutboundMediaMetaRecord;

const metaKey = (id: string): string => `media:${id}:meta`;
const chunkKey = (id: string, index: number): string => `media:${id}:chunk:${String(index).padStart(4, "0")}`;
const hex = (bytes: number) => (): string => randomBytes(bytes).toString("hex");
const metadataOf = ({ id: _id, chunkCount: _count, ...metadata }: MetaRecord): HostedOutboundMediaMetadata => metadata;
const sum = (records: MetaRecord[], key: "chunkCount" | "byteLength"): number =>
  records.reduce((total, record) => total + record[key], 0);

export const createHostedOutboundMediaStore = (
  options: CreateHostedOutboundMediaStoreOptions,
): HostedOutboundMediaStore => {
  const { metadataStore, chunkStore, ttlMs, createId = hex(12), createToken = hex(24), maxEntries = 64 } = options;
  const { rawChunkBytes = 36 * 1024, chunkRowsPerEntryBudget = 512, postExpiryRetentionMs: graceMs = 0 } = options;
  const { maxChunkRows = maxEntries * chunkRowsPerEntryBudget, maxTotalBytes = Number.MAX_SAFE_INTEGER } = options;
  for (const [name, value] of Object.entries({ rawChunkBytes, maxEntries, maxChunkRows, maxTotalBytes })) {
    if (!Number.isSafeInteger(value) || value < 1) throw new RangeError(`${name} must be a positive whole number.`);
  }
  /** One at a time, so that two writers do not count the same free room, and no reader loses its chunks midway. */
  const inTurn = createAsyncLock();

  const fits = (records: MetaRecord[]): boolean =>
    records.length <= maxEntries &&
    sum(records, "chunkCount") <= maxChunkRows &&
    sum(records, "byteLength") <= maxTotalBytes;

  /** The record goes last, so that chunks are never left with nothing that names them. */
  const remove = async ({ id, chunkCount }: MetaRecord): Promise<void> => {
    for (let index = 0; index < chunkCount; index++) await chunkStore.delete(chunkKey(id, index));
    await metadataStore.delete(metaKey(id));
  };

  /** Gives what is left, the oldest first. */
  const sweep = async (now: number): Promise<MetaRecord[]> => {
    const kept: MetaRecord[] = [];
    for (const { value } of await metadataStore.entries()) {
      if (value.expiresAt + graceMs > now) kept.push(value);
      else await remove(value);
    }
    return kept;
  };

  const makeRoomFor = async (record: MetaRecord): Promise<void> => {
    const kept = await sweep(Date.now());
    while (!fits([...kept, record])) {
      const oldest = options.overflowPolicy !== "reject-new" && fits([record]) && kept.shift();
      if (!oldest) {
        const message = "The hosted media store has no capacity for this file. Wait for older links to expire.";
        throw Object.assign(new Error(message), { code: "hosted_media_full" });
      }
      await remove(oldest);
    }
  };

  const store = async (record: MetaRecord, buffer: Buffer): Promise<void> => {
    const { id, chunkCount } = record;
    await makeRoomFor(record);
    try {
      for (let index = 0; index < chunkCount; index++) {
        const dataBase64 = buffer.toString("base64", index * rawChunkBytes, (index + 1) * rawChunkBytes);
        await chunkStore.register(chunkKey(id, index), { id, index, dataBase64 }, { ttlMs: ttlMs + graceMs });
      }
      await metadataStore.register(metaKey(id), record, { ttlMs: ttlMs + graceMs });
    } catch (error) {
      await remove(record);
      throw error;
    }
  };

  const live = async (id: string, now: number): Promise<MetaRecord | undefined> => {
    const record = await metadataStore.lookup(metaKey(id));
    return record && record.expiresAt > now ? record : undefined;
  };

  return {
    async prepareUrl({ mediaUrl, routePath, publicBaseUrl, validateBeforePersist, ...loading }) {
      const media = await loadOutboundMediaFromUrl(mediaUrl, loading);
      await validateBeforePersist?.(media);
      const expiresAt = options.resolveExpiresAtMs(ttlMs);
      if (expiresAt === undefined) throw new RangeError("resolveExpiresAtMs gave no time for the link to expire at.");
      const { buffer, contentType, fileName } = media;
      const [id, token, byteLength] = [createId(), createToken(), buffer.length];
      const chunkCount = Math.max(1, Math.ceil(byteLength / rawChunkBytes));
      // A state store takes only JSON, which has no `undefined`.
      const described = { ...(contentType && { contentType }), ...(fileName && { fileName }) };
      await inTurn(() => store({ id, routePath, token, ...described, expiresAt, chunkCount, byteLength }, buffer));
      return `${publicBaseUrl}${routePath}${id}?token=${token}`;
    },
    async readMetadata(id, nowMs = Date.now()) {
      const record = await live(id, nowMs);
      return record ? metadataOf(record) : null;
    },
    read: (id, nowMs = Date.now()) =>
      inTurn(async () => {
        const record = await live(id, nowMs);
        if (!record) return null;
        const chunks: Buffer[] = [];
        for (let index = 0; index < record.chunkCount; index++) {
          chunks.push(Buffer.from((await chunkStore.lookup(chunkKey(id, index)))?.dataBase64 ?? "", "base64"));
        }
        const buffer = Buffer.concat(chunks);
        if (buffer.length === record.byteLength) return { metadata: metadataOf(record), buffer };
        await remove(record);
        return null;
      }),
    delete: (id) =>
      inTurn(async () => {
        const record = await metadataStore.lookup(metaKey(id));
        if (record) await remove(record);
      }),
    cleanupExpired: (nowMs = Date.now()) => inTurn(async () => void (await sweep(nowMs))),
    clear: () => inTurn(async () => void (await Promise.all([metadataStore.clear(), chunkStore.clear()]))),
  };
};

/** A browser saves such a response, and never shows or runs it. */
export const buildHostedOutboundMediaResponseHeaders = (
  metadata: Pick<HostedOutboundMediaMetadata, "byteLength" | "contentType" | "fileName">,
  { fallbackFileName = "" }: { fallbackFileName?: string } = {},
): Record<string, string> => {
  // By way of bytes, which mends half a surrogate pair.
  const name = Buffer.from(
    sanitizeUntrustedFileName(metadata.fileName ?? fallbackFileName, "attachment.bin"),
  ).toString();
  const encoded = encodeURIComponent(name).replace(/['()]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  const type = normalizeMimeType(metadata.contentType) ?? "";
  return {
    "Content-Type": /^[\w.+-]+\/[\w.+-]+$/.test(type) ? type : "application/octet-stream",
    "Content-Length": String(metadata.byteLength),
    "Content-Disposition": `attachment; filename="${name.replace(/[^ -~]|%/g, "_")}"; filename*=UTF-8''${encoded}`,
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
  };
};
