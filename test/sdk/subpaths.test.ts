import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, it } from "vitest";
import { inventory } from "../../src/adapters/plugin-sdk/inventory.js";
import { plugin } from "../loader/support.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const sdk = "src/adapters/plugin-sdk";

/** The files and packages that importing a subpath loads at once. */
const loadedBy = async (subpath) => {
  const entry = `${sdk}/${subpath}.ts`;
  const { metafile } = await build({
    entryPoints: [entry],
    absWorkingDir: root,
    bundle: true,
    write: false,
    metafile: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });
  const loaded = new Set([entry]);
  for (const file of loaded) {
    for (const { kind, path } of metafile.inputs[file]?.imports ?? []) {
      if (kind === "import-statement" && !path.startsWith("node:")) loaded.add(path);
    }
  }
  return [...loaded];
};

it("lists every subpath file in the inventory, and no other", () => {
  const files = readdirSync(`${root}/${sdk}`).filter((name) => name.endsWith(".ts") && name !== "inventory.ts");
  expect(files.map((name) => name.slice(0, -3)).sort()).toEqual(Object.keys(inventory).sort());
});

it.each(["plugin-entry", "tool-plugin", "channel-core", "core", "index"])(
  "loads neither the host nor a heavy library for %s",
  async (subpath) => {
    const outside = (await loadedBy(subpath)).filter((path) => !path.startsWith(sdk));
    const allowed = [
      "src/domain/data.ts",
      "src/domain/config/secret-ref.ts",
      "src/domain/messaging/account-ids.ts",
      "src/domain/messaging/agent-ids.ts",
      ...(subpath === "index" ? ["src/domain/messaging/tokens.ts", "src/domain/gateway/paths.ts"] : []),
    ];
    expect(allowed).toEqual(expect.arrayContaining(outside));
  },
);

it("keeps plugin-entry, which every plugin imports, to a few files", async () => {
  expect((await loadedBy("plugin-entry")).length).toBeLessThanOrEqual(8);
});

it("keeps the root import, from which most plugins take one name, to the files that cannot load late", async () => {
  expect((await loadedBy("index")).length).toBeLessThanOrEqual(80);
});

it("reaches its lazy libraries and its host when the loader evaluates it", async () => {
  const space = plugin({
    "index.ts": `
      import { buildJsonPluginConfigSchema, detectMime, extensionForMime } from "openclaw/plugin-sdk";
      import { STATE_DIR } from "openclaw/plugin-sdk/state-paths";
      export const run = async () => [
        buildJsonPluginConfigSchema({ properties: { a: { default: 1 } } }).safeParse({}).data,
        extensionForMime(await detectMime({ buffer: Buffer.from("%PDF-1.7") })),
        STATE_DIR,
      ];`,
  });
  expect(await (await space.load()).run()).toEqual([{ a: 1 }, ".pdf", space.dir]);
});

it("compiles a TypeScript plugin, and refuses each wrong use marked in it", () => {
  const args = ["node_modules/typescript/bin/tsc", "--project", "test/sdk/typed-plugin"];
  const { status, stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
