/** Builds `dist/`. Given a folder, it builds a copy of the package there for the tests, and leaves types unchecked. */
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { buildCli } from "./build-cli.js";
import { pruneDeclarations } from "./build-declarations.js";
import { writeNotices } from "./build-notices.js";
import { buildPage } from "./build-page.js";
import { buildRequired } from "./build-required.js";
import { buildVendor } from "./build-vendor.js";

const root = join(import.meta.dirname, "..");
const copy = process.argv[2];
const dist = resolve(copy ?? root, "dist");
const require = createRequire(import.meta.url);
const own: { exports: Record<string, { types?: string }>; dependencies: object; devDependencies: object } =
  require("../package.json");

rmSync(dist, { recursive: true, force: true });
if (copy) cpSync(join(root, "package.json"), join(copy, "package.json"));

// The library: a file for a file, with types, and with Effect left to the application.
const tsc = join(dirname(require.resolve("typescript/package.json")), "bin", "tsc");
const flags = copy ? ["--outDir", dist, "--noCheck"] : [];
execFileSync(process.execPath, [tsc, ...flags], { cwd: root, stdio: ["ignore", "inherit", "inherit"] });
for (const part of ["bin", "cli"]) rmSync(join(dist, "adapters", part), { recursive: true });
const publicTypes = Object.values(own.exports).flatMap(({ types }) => (types ? join(dist, "..", types) : []));
pruneDeclarations(dist, publicTypes, Object.keys(own.devDependencies));
const vendored = await buildVendor(dist, Object.keys(own.dependencies));

// Bundled plugins are run by the loader, as any plugin is: they need their manifests.
const bundledPlugins = join("adapters", "bundled");
for (const name of readdirSync(join(root, "src", bundledPlugins), { recursive: true, encoding: "utf8" })) {
  if (name.endsWith(".json")) cpSync(join(root, "src", bundledPlugins, name), join(dist, bundledPlugins, name));
}

await buildPage(dist);

const bin = join(dist, "adapters", "bin");
const cli = await buildCli(bin);
writeNotices(dist, [vendored, cli, await buildRequired(dist)]);
// A worker thread's code is found beside the module that starts it.
const postgres = join("adapters", "storage", "postgres");
for (const folder of [join(dist, postgres), bin]) {
  for (const name of ["sync-thread.cjs", "dial.cjs"]) cpSync(join(root, "src", postgres, name), join(folder, name));
}
