import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import * as media from "../../../src/adapters/plugin-sdk/media-runtime.js";
import { testHost } from "../../support/kit.js";
import { fc } from "../../support/property.js";
import { endless, mediaHost, PNG, put, scratch } from "./support.js";

it("saves under the state folder, for the owner alone, with the type that the bytes have", async () => {
  const { run, state } = await mediaHost();
  const saved = await run(() => media.saveMediaBuffer(PNG, "text/html", "inbound", 1000, "../my photo.html"));
  expect(saved).toMatchObject({ path: join(state, "media/inbound", saved.id), contentType: "image/png" });
  expect(media.extractOriginalFilename(saved.path)).toBe("my_photo.png");
  expect([saved.path, dirname(saved.path)].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  expect((await run(() => media.readMediaBuffer(saved.id))).buffer).toEqual(PNG);
});

it("keeps a file in its folder whatever it is called", async () => {
  const { run, state } = await mediaHost();
  const names = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("..", "a/../../b", "-rf", "𠀀".repeat(300)));
  await fc.assert(
    fc.asyncProperty(names, async (name) => {
      const { id, path } = await run(() => media.saveMediaBuffer(Buffer.from("x"), undefined, "in", 9, name));
      expect(dirname(path)).toBe(join(state, "media/in"));
      expect(id).toMatch(/^[\p{L}\p{N}][\p{L}\p{N}._-]*$/u);
    }),
    { numRuns: 25 },
  );
});

it.each(["..", "../credentials", "a/../..", "/etc", "a\\..", "a\0"])(
  "refuses %j as a folder or an id",
  async (name) => {
    const { run } = await mediaHost();
    await expect(run(() => media.saveMediaBuffer(PNG, undefined, name))).rejects.toMatchObject({
      code: "invalid-path",
    });
    await expect(run(() => media.readMediaBuffer(name))).rejects.toMatchObject({ code: "invalid-path" });
  },
);

it("does not read a link that is in the store", async () => {
  const { run, state } = await mediaHost();
  symlinkSync(put(join(state, "secret")), join(await run(() => media.ensureMediaDir("inbound")), "a.png"));
  await expect(run(() => media.readMediaBuffer("a.png"))).rejects.toMatchObject({ code: "not-found" });
});

it("stops a stream at the limit, and leaves nothing of it", async () => {
  const { run, state } = await mediaHost();
  const { response, counts } = endless();
  const saving = run(() => media.saveMediaStream(response.body as any, undefined, "inbound", 2500));
  await expect(saving).rejects.toMatchObject({ code: "too-large" });
  expect(counts).toEqual({ pulled: 3, cancelled: true });
  expect(readdirSync(join(state, "media/inbound"))).toEqual([]);
});

it("prunes its own old files when it next saves, and no others", async () => {
  const { run, host, state } = await mediaHost({ config: { attachments: { ttlHours: 2 } } });
  const save = async () => (await run(() => media.saveMediaBuffer(PNG))).path;
  const [old, recent, foreign] = [await save(), await save(), put(join(state, "media/inbound/logo.png"))];
  const longAgo = new Date(Date.now() - 3 * 3_600_000);
  for (const path of [old, foreign]) utimesSync(path, longAgo, longAgo);
  await host.restart();
  await save();
  expect([old, recent, foreign].map(existsSync)).toEqual([false, true, true]);
});

it("is api.runtime.channel.media and api.runtime.media", async () => {
  const { runtime, run } = await mediaHost();
  const { path } = await run(() => runtime().channel.media.saveMediaBuffer(PNG));
  expect(readFileSync(path)).toEqual(PNG);
  const { buffer, kind } = await run(() => runtime().media.loadWebMedia(path));
  expect([kind, await runtime().media.getImageMetadata(buffer)]).toEqual(["image", { width: 3, height: 2 }]);
});

it("finds its host from code that the loader evaluates lazily", async () => {
  const dir = scratch();
  put(join(dir, "openclaw.plugin.json"), JSON.stringify({ id: "saver", configSchema: {} }));
  put(
    join(dir, "index.js"),
    `export default { id: "saver", register: (api) => api.registerTool({
      name: "save", description: "Saves", parameters: { type: "object" },
      execute: async () => {
        const { path } = await api.runtime.channel.media.saveMediaBuffer(Buffer.from("hi"), "text/plain");
        return { content: [], details: { path, text: String((await api.runtime.media.loadWebMedia(path)).buffer) } };
      } }) };`,
  );
  const host = await testHost(dir);
  const { details } = await host.tools.invoke("save", {});
  expect([dirname(details.path), details.text]).toEqual([join(host.stateDir, "media/inbound"), "hi"]);
});
