import { randomUUID } from "node:crypto";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { HASH_BYTES } from "./notes.js";

type Vectors = ReadonlyMap<string, Float32Array>;

const PAGE_BYTES = 1024 * 1024;
/** More pages than this that are under half full are merged. */
const MAX_THIN_PAGES = 32;

const openPages = (api: OpenClawPluginApi) =>
  api.runtime.state.openBlobStore<{ dimensions: number }>({
    namespace: "vectors",
    maxEntries: 50_000,
    maxBytesPerEntry: PAGE_BYTES,
    maxBytesPerNamespace: 512 * PAGE_BYTES,
    overflowPolicy: "reject-new",
  });

/** Deletes an agent's vectors, of every model. */
export const dropVectors = async (api: OpenClawPluginApi, agentId: string): Promise<void> => {
  const pages = openPages(api);
  for (const { key } of await pages.entries()) if (key.startsWith(`${agentId}/`)) await pages.delete(key);
};

const recordBytes = (dimensions: number): number => HASH_BYTES + dimensions * Float32Array.BYTES_PER_ELEMENT;

/** Of length 1, so that a dot product is a cosine. */
export const toUnit = (vector: ReadonlyArray<number>): Float32Array => {
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0)) || 1;
  return new Float32Array(vector.map((value) => value / length));
};

const encode = (records: ReadonlyArray<readonly [string, Float32Array]>): Uint8Array =>
  Buffer.concat(
    records.flatMap(([hash, { buffer, byteOffset, byteLength }]) => [
      Buffer.from(hash, "hex"),
      new Uint8Array(buffer, byteOffset, byteLength),
    ]),
  );

const decode = (page: Uint8Array, dimensions: number): Vectors => {
  const { buffer } = new Uint8Array(page);
  const size = recordBytes(dimensions);
  return new Map(
    Array.from({ length: Math.floor(page.length / size) }, (_, index) => [
      Buffer.from(buffer, index * size, HASH_BYTES).toString("hex"),
      new Float32Array(buffer, index * size + HASH_BYTES, dimensions),
    ]),
  );
};

/**
 * One model's vectors for one agent, by their chunks' hashes. They are stored in pages that are written whole and never
 * changed, so a crash leaves none torn, and hosts that share a store need no lock.
 */
export class VectorStore {
  private readonly pages: ReturnType<typeof openPages>;
  private readonly prefix: string;
  private readonly loaded = new Map<string, Vectors>();
  private byHash = new Map<string, Float32Array>();

  constructor(api: OpenClawPluginApi, agentId: string, model: string) {
    this.pages = openPages(api);
    this.prefix = `${agentId}/${model}/`;
  }

  get dimensions(): number | undefined {
    return this.byHash.values().next().value?.length;
  }

  get(hash: string): Float32Array | undefined {
    return this.byHash.get(hash);
  }

  /** Takes in what other hosts have stored or deleted. */
  async refresh(): Promise<void> {
    const keys = new Set(
      (await this.pages.entries()).map(({ key }) => key).filter((key) => key.startsWith(this.prefix)),
    );
    if (keys.size === this.loaded.size && [...keys].every((key) => this.loaded.has(key))) return;
    for (const key of this.loaded.keys()) if (!keys.has(key)) this.loaded.delete(key);
    for (const key of keys) {
      const page = !this.loaded.has(key) && (await this.pages.lookup(key));
      if (page) this.loaded.set(key, decode(page.bytes, page.metadata.dimensions));
    }
    this.byHash = new Map([...this.loaded.values()].flatMap((page) => [...page]));
  }

  /** Throws for a length other than that of the stored vectors. */
  check(dimensions: number): void {
    if (dimensions === (this.dimensions ?? dimensions)) return;
    const fix = 'If the model has changed, run "chela memory index --force".';
    throw new Error(
      `The provider gave ${dimensions} dimensions, and the stored vectors have ${this.dimensions}. ${fix}`,
    );
  }

  async add(vectors: Vectors): Promise<void> {
    const records = [...vectors];
    const dimensions = records[0]?.[1].length;
    if (!dimensions) return;
    this.check(dimensions);
    while (records.length > 0) {
      const page = records.splice(0, Math.floor(PAGE_BYTES / recordBytes(dimensions)));
      const key = this.prefix + randomUUID();
      await this.pages.register(key, encode(page), { dimensions });
      this.loaded.set(key, new Map(page));
      for (const [hash, vector] of page) this.byHash.set(hash, vector);
    }
  }

  /** Drops the vectors of text that is gone, as it merges thin pages. The new pages are written first. */
  async tidy(live: ReadonlySet<string>): Promise<void> {
    const thin = [...this.loaded]
      .map(([key, page]) => ({ key, kept: [...page].filter(([hash]) => live.has(hash)) }))
      .filter(({ kept }) => kept.length * recordBytes(this.dimensions ?? 0) < PAGE_BYTES / 2);
    if (thin.length <= MAX_THIN_PAGES) return;
    await this.add(new Map(thin.flatMap(({ kept }) => kept)));
    for (const { key } of thin) await this.pages.delete(key);
    await this.refresh();
  }
}
