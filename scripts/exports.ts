import { inventory } from "../src/adapters/plugin-sdk/inventory.js";

/** Chela's own, beside the SDK's. Each is a path under `adapters/`. */
export const ENTRY_POINTS = {
  ".": "presets/effect",
  "./promise": "presets/promise",
  "./bun": "presets/bun",
  "./memory": "presets/memory",
  "./testing": "testing/public",
  "./testing/register": "testing/runners/register",
  "./testing/vitest": "testing/runners/vitest",
  "./testing/ports": "testing/ports/public",
  "./rpc": "rpc/public",
};

const entry = (path: string, typed: boolean): Record<string, string> => ({
  ...(typed && { types: `./dist/adapters/${path}.d.ts` }),
  default: `./dist/adapters/${path}.js`,
});

/** The `exports` of package.json. */
export const exportMap = (subpaths = inventory): Record<string, unknown> => ({
  ...Object.fromEntries(Object.entries(ENTRY_POINTS).map(([subpath, path]) => [subpath, entry(path, true)])),
  ...Object.fromEntries(
    Object.entries(subpaths)
      .filter(([, status]) => status !== "test-only")
      .map(([name, status]) => [
        name === "index" ? "./plugin-sdk" : `./plugin-sdk/${name}`,
        entry(`plugin-sdk/${name}`, status !== "private"),
      ]),
  ),
  "./package.json": "./package.json",
});
