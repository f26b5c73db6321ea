import { inventory } from "../src/adapters/plugin-sdk/inventory.js";

const entry = (path: string, typed: boolean): Record<string, string> => ({
  ...(typed && { types: `./dist/adapters/${path}.d.ts` }),
  default: `./dist/adapters/${path}.js`,
});

/** The `exports` of package.json. */
export const exportMap = (subpaths = inventory): Record<string, unknown> => ({
  ".": entry("presets/effect", true),
  "./promise": entry("presets/promise", true),
  "./bun": entry("presets/bun", true),
  "./memory": entry("presets/memory", true),
  "./testing": entry("testing/public", true),
  "./testing/register": entry("testing/runners/register", true),
  "./testing/vitest": entry("testing/runners/vitest", true),
  "./testing/ports": entry("testing/ports/public", true),
  "./rpc": entry("rpc/public", true),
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
