import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { exportMap } from "../../scripts/exports.js";
import { generatedFiles, root } from "../../scripts/generated-files.js";
import { openclaw } from "../../scripts/pages/coverage.js";
import { inventory } from "../../src/adapters/plugin-sdk/inventory.js";
import { SUBPATHS_2026_9 } from "../../src/domain/checks/release-subpaths.js";
import { codes } from "../../src/domain/diagnostics/codes.js";
import { hooks } from "../../src/domain/hooks/table.js";
import { inline, startHost } from "../support/host.js";
import { sourceFiles } from "./sources.js";

const read = (name: string) => readFileSync(new URL(name, root), "utf8");

it("the export map and the reference pages are what `npm run generate` makes", async () => {
  for (const [name, text] of Object.entries(await generatedFiles())) expect(read(name), name).toBe(text);
});

it("the export map gives private subpaths no types, and leaves test-only ones out", () => {
  const map = exportMap({ index: "deprecated", open: "public", inner: "private", fake: "test-only" });
  const sdk = Object.entries(map).filter(([path]) => path.startsWith("./plugin-sdk"));
  expect(sdk.map(([path, entry]) => `${path} ${Object.keys(entry as object)}`)).toEqual([
    "./plugin-sdk types,default",
    "./plugin-sdk/open types,default",
    "./plugin-sdk/inner default",
  ]);
});

it("every documented code is one that the source raises", () => {
  const source = sourceFiles().filter(({ name }) => !name.includes("diagnostics/codes"));
  expect(Object.keys(codes).filter((code) => !source.some(({ text }) => text.includes(`"${code}"`)))).toEqual([]);
});

it("every code that the SDK throws is documented, unless it is one of OpenClaw's", () => {
  const thrown = sourceFiles()
    .filter(({ name }) => name.startsWith("adapters/plugin-sdk/"))
    .flatMap(({ text }) => [...text.matchAll(/new Error\(.*\), \{\s+code: "([a-z]+_[a-z_]+)"/g)])
    .map(([, code]) => code);
  expect(thrown.length).toBeGreaterThan(10);
  expect(thrown.filter((code) => !(code in codes) && !["max_bytes", "http_error"].includes(code))).toEqual([]);
});

it("the compatibility page lists api.runtime as it is", async () => {
  let runtime;
  await startHost({
    plugins: [
      inline("p", (api) => {
        runtime = api.runtime;
      }),
    ],
  });
  const quoted = (names) => names.map((name) => `\`${name}\``).sort();
  const rows = read("docs/compatibility.md").split("| Namespace | Members |")[1].split("\n\n")[0].split("\n").slice(2);
  expect(rows.map((row) => row.match(/`\w+`/g)?.sort()).sort()).toEqual(
    Object.entries(runtime)
      .map(([name, members]) => quoted([name, ...(typeof members === "object" ? Object.keys(members as object) : [])]))
      .sort(),
  );
});

it("every method and hook of the OpenClaw that Chela reports is accepted", async () => {
  const apis: any[] = [];
  await startHost({ plugins: [inline("p", (api) => void apis.push(api))] });
  expect(apis[0].runtime.version).toBe(openclaw.version);
  expect(openclaw.methods.filter((name) => typeof apis[0][name] !== "function")).toEqual([]);
  expect(openclaw.hooks.filter((name) => !(name in hooks))).toEqual([]);
});

it("a typed subpath is deprecated exactly if that OpenClaw lacks it, and `plugins check` knows the same ones", () => {
  const theirs = [...openclaw.publicSubpaths, ...openclaw.privateSubpaths];
  expect([...SUBPATHS_2026_9].sort()).toEqual(theirs.toSorted());
  const names = Object.keys(inventory).filter((name) => ["public", "deprecated"].includes(inventory[name]));
  expect(names.filter((name) => (inventory[name] === "deprecated") === theirs.includes(name))).toEqual([]);
});

it("every link between the pages leads to a page and a heading", () => {
  const manual = readdirSync(new URL("docs", root)).filter((name) => name.endsWith(".md"));
  const pages = ["README.md", "CONTRIBUTING.md", ...manual.map((name) => `docs/${name}`)];
  const slug = (heading: string) =>
    heading
      .replace(/^#+ /, "")
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  for (const page of pages) {
    for (const [, target, anchor] of read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)) {
      const text = readFileSync(new URL(target, new URL(page, root)), "utf8");
      if (anchor) expect(text.match(/^#+ .*/gm)?.map(slug), `${page} -> ${target}`).toContain(anchor);
    }
  }
});
