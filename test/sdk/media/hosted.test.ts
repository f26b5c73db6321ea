import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { expect, it } from "vitest";
import * as outbound from "../../../src/adapters/plugin-sdk/outbound-media.js";
import { fc } from "../../support/property.js";
import { mediaHost, put } from "./support.js";

const hosting = async (options = {}) => {
  const { run, runtime, state } = await mediaHost();
  const open = (namespace) => runtime().state.openKeyedStore({ namespace, maxEntries: 100 });
  const rows = { metadataStore: open("meta"), chunkStore: open("chunks") };
  const resolveExpiresAtMs = (ttlMs) => Date.now() + ttlMs;
  const store = outbound.createHostedOutboundMediaStore({ ...rows, ttlMs: 60_000, resolveExpiresAtMs, ...options });
  const bytes = Buffer.concat([Buffer.from("data"), randomBytes(100_000)]);
  const params = { mediaUrl: put(join(state, "media/a"), bytes), routePath: "/m/", publicBaseUrl: "https://bot.test" };
  const add = async (more = {}) => {
    const url = new URL(await run(() => store.prepareUrl({ ...params, maxBytes: 200_000, ...more })));
    return { id: url.pathname.slice(3), token: url.searchParams.get("token") };
  };
  const counts = async () => [await rows.metadataStore.count(), await rows.chunkStore.count()];
  return { store, add, bytes, counts, ...rows };
};

it("serves the same bytes until the link expires, and then clears them away", async () => {
  const { store, add, bytes, counts } = await hosting();
  const { id, token } = await add();
  const entry = await store.read(id);
  expect([entry?.metadata.token, entry?.buffer.equals(bytes)]).toEqual([token, true]);
  const later = entry?.metadata.expiresAt;
  expect([await store.readMetadata(id, later), await store.read(id, later)]).toEqual([null, null]);
  await store.cleanupExpired(later);
  expect(await counts()).toEqual([0, 0]);
});

it("pushes out the oldest when it is full", async () => {
  const { store, add, counts } = await hosting({ maxTotalBytes: 150_000 });
  const [first, second] = [await add(), await add()];
  expect([await store.read(first.id), (await store.read(second.id))?.metadata.token]).toEqual([null, second.token]);
  expect(await counts()).toEqual([1, 3]);
});

it("refuses the newest instead when told to, also of two at once", async () => {
  const { add, counts } = await hosting({ maxEntries: 1, overflowPolicy: "reject-new" });
  const outcomes = await Promise.allSettled([add(), add()]);
  expect(outcomes.flatMap((one: any) => one.reason?.code ?? [])).toEqual(["hosted_media_full"]);
  expect(await counts()).toEqual([1, 3]);
});

it("stores nothing of what is too large or is refused", async () => {
  const { add, counts } = await hosting();
  await expect(add({ maxBytes: 10 })).rejects.toMatchObject({ code: "too-large" });
  await expect(add({ validateBeforePersist: () => Promise.reject(new Error("no")) })).rejects.toThrow("no");
  expect(await counts()).toEqual([0, 0]);
});

it("never serves a part of a file", async () => {
  const { store, add, chunkStore } = await hosting();
  const { id } = await add();
  await chunkStore.delete((await chunkStore.entries())[1].key);
  expect(await store.read(id)).toBeNull();
});

it("makes valid headers of any name and type", () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom('a"\r\nb: c', "\ud800"));
  fc.assert(
    fc.property(text, text, (fileName, contentType) => {
      const headers = new Headers(
        outbound.buildHostedOutboundMediaResponseHeaders({ byteLength: 1, fileName, contentType }),
      );
      expect(headers.get("content-disposition")).toMatch(
        /^attachment; filename="[^"\\]+"; filename\*=UTF-8''[\w%.!~-]+$/,
      );
    }),
  );
});
