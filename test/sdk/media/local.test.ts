import { execFileSync } from "node:child_process";
import { symlinkSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it, vi } from "vitest";
import { readInboundImages } from "../../../src/adapters/plugin-sdk/lib/media/inbound-images.js";
import * as media from "../../../src/adapters/plugin-sdk/media-runtime.js";
import { loadOutboundMediaFromUrl } from "../../../src/adapters/plugin-sdk/outbound-media.js";
import { loadWebMediaRaw } from "../../../src/adapters/plugin-sdk/web-media.js";
import { mediaHost, PNG, put, scratch } from "./support.js";

const REFUSED = { code: "path-not-allowed" };

describe("local media", () => {
  it("is found by each of its names", async () => {
    const { run } = await mediaHost();
    const { id, path } = await run(() => media.saveMediaBuffer(PNG, undefined, "inbound", 999, "cat.png"));
    for (const source of [path, `MEDIA: ${path}`, pathToFileURL(path).href, `media://inbound/${id}`, id]) {
      const loaded = await run(() => loadWebMediaRaw(source, { workspaceDir: dirname(path) }));
      expect(loaded).toEqual({ buffer: PNG, contentType: "image/png", kind: "image", fileName: "cat.png" });
    }
  });

  it.each(["store.db", "credentials/token.json", "agents/main/auth.json", "media-other/a.png"])(
    "is never the state folder's %s, though a root takes in that folder",
    async (name) => {
      const { run, state } = await mediaHost();
      const path = put(join(state, name));
      for (const localRoots of [undefined, [state], [dirname(state)]]) {
        await expect(run(() => loadWebMediaRaw(path, { localRoots }))).rejects.toMatchObject(REFUSED);
      }
      await expect(run(() => loadWebMediaRaw(`${state}/media/../${name}`))).rejects.toMatchObject(REFUSED);
    },
  );

  it.each(["chela.json5", "openclaw.json.bak", ".env", "named.json"])("is never the workspace's %s", async (name) => {
    const dir = scratch();
    const { run } = await mediaHost({ env: { CHELA_CONFIG_PATH: join(dir, "named.json") } });
    const path = put(join(dir, name));
    await expect(run(() => loadWebMediaRaw(path, { localRoots: [dir] }))).rejects.toMatchObject(REFUSED);
  });

  it("is judged by where a link leads", async () => {
    const { run } = await mediaHost();
    const [root, outside] = [scratch(), scratch()];
    symlinkSync(put(join(outside, "a.png")), join(root, "file.png"));
    symlinkSync(outside, join(root, "folder"));
    symlinkSync(put(join(root, "real.png")), join(root, "near.png"));
    const load = (name) => run(() => loadWebMediaRaw(join(root, name), { localRoots: [root] }));
    for (const name of ["file.png", "folder/a.png", "folder/missing"])
      await expect(load(name)).rejects.toMatchObject(REFUSED);
    expect((await load("near.png")).buffer).toEqual(PNG);
  });

  it("is of one agent's workspace, and not another's", async () => {
    const [ann, bob] = [scratch(), scratch()];
    const config = {
      agents: {
        list: [
          { id: "ann", workspace: ann },
          { id: "bob", workspace: bob },
        ],
      },
    };
    const { run } = await mediaHost({ config });
    const mediaLocalRoots = run(() =>
      media.getAgentScopedMediaLocalRootsForSources({
        cfg: config,
        agentId: "ann",
        mediaSources: [join(bob, "a.png")],
      }),
    );
    const load = (dir) => run(() => loadOutboundMediaFromUrl(put(join(dir, "a.png")), { mediaLocalRoots }));
    expect((await load(ann)).kind).toBe("image");
    await expect(load(bob)).rejects.toMatchObject(REFUSED);
  });

  it("is refused by its size, before any reader is called", async () => {
    const { run, state } = await mediaHost();
    const path = put(join(state, "workspace/huge.bin"));
    truncateSync(path, 2 ** 32);
    const readFile = vi.fn();
    for (const options of [{}, { readFile }]) {
      await expect(run(() => loadWebMediaRaw(path, options))).rejects.toMatchObject({ code: "too-large" });
    }
    expect(readFile).not.toHaveBeenCalled();
  });

  it("says what is wrong with a bad source or root", async () => {
    const { run, state } = await mediaHost();
    const dir = dirname(put(join(state, "workspace/a.png")));
    execFileSync("mkfifo", [join(dir, "pipe")]);
    const codeOf = (source, options = {}) =>
      run(() => loadWebMediaRaw(source, { workspaceDir: dir, ...options })).catch(({ code }) => code);
    expect(
      await Promise.all(
        ["none", "pipe", ".", "a\0", "file://other/a", "media://inbound/..%2Fa"].map((one) => codeOf(one)),
      ),
    ).toEqual(["not-found", "not-file", "not-file", "invalid-path", "invalid-file-url", "invalid-path"]);
    expect(await codeOf("a.png", { localRoots: ["/"] })).toBe("invalid-root");
    expect(await codeOf("a.png", { localRoots: "any" })).toBe("unsafe-bypass");
  });
});

describe("a message's images", () => {
  const image = { type: "image", mimeType: "image/png", data: PNG.toString("base64") };

  it("are read from the older members and from the facts", async () => {
    const { run } = await mediaHost();
    const { id, path } = await run(() => media.saveMediaBuffer(PNG));
    const note = put(join(scratch(), "note.txt"), "hi");
    for (const ctx of [
      { MediaPath: path },
      { MediaPath: put(join(scratch(), "download")), MediaType: "image/jpeg" },
      { MediaPaths: [note, path, path], MediaTypes: ["text/plain"] },
      { media: [{ url: "https://media.test/a.png" }, { url: `media://inbound/${id}`, kind: "image" }] },
    ]) {
      expect(await run(() => readInboundImages(ctx))).toEqual([image]);
    }
  });

  it("leave out, and log, one that is missing, too large, no image or out of bounds", async () => {
    const { run, host, state } = await mediaHost();
    const at = (name) => join(state, "media", name);
    truncateSync(put(at("huge.png")), 2 ** 30);
    const MediaPaths = [
      at("none.png"),
      at("huge.png"),
      put(at("text.png"), "hi"),
      put(join(state, "a.png")),
      put(at("a.png")),
    ];
    expect(await run(() => readInboundImages({ MediaPaths }))).toEqual([image]);
    expect(host.logs.filter(({ message }) => message.includes("not shown to the model"))).toHaveLength(4);
  });

  it("are eight at most", async () => {
    const { run, state } = await mediaHost();
    const MediaPaths = Array.from({ length: 10 }, (_, index) => put(join(state, `media/${index}.png`)));
    expect(await run(() => readInboundImages({ MediaPaths }))).toHaveLength(8);
  });
});
