import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { expect, it } from "vitest";

it("the subpaths that the manual says bundle for a neutral platform do", async () => {
  const row = /^\| Bundle, .*/m.exec(readFileSync("docs/runtimes.md", "utf8"))?.[0] ?? "";
  const entryPoints = [...row.matchAll(/`(.+?)`/g)].map(([, name]) => `src/adapters/plugin-sdk/${name}.ts`);
  const options = { bundle: true, mainFields: ["module", "main"], outdir: "unused", write: false } as const;
  const { outputFiles } = await build({ ...options, entryPoints, platform: "neutral" } as any);
  expect(outputFiles).toHaveLength(entryPoints.length);
  expect(entryPoints.length).toBeGreaterThan(20);
});
