/** Builds `dist/`. Given a folder, it builds a copy of the package there for the tests, and leaves types unchecked. */
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import { build, type Plugin } from "esbuild";
import { pruneDeclarations } from "./build-declarations.js";
import { writeNotices } from "./build-notices.js";
import { buildPage } from "./build-page.js";
import { buildVendor, NODE_BUNDLE } from "./build-vendor.js";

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

// Importing one of Node's modules reads all its exports, and so loads all that it keeps lazy: `node:http` then brings a
// whole fetch client. Requiring it does not.
const requireBuiltins: Plugin = {
  name: "require-builtins",
  setup: (bundler) => {
    bundler.onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "builtin" } : undefined,
    );
    bundler.onLoad({ filter: /^/, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
  },
};

// esbuild makes a chunk for each set of lazy modules that share some code, and Node takes a millisecond over each. With
// every lazy module importing the CLI's main one, all that a start needs is shared by all, and so is one chunk.
const main = join(root, "src", "adapters", "cli", "main.ts");
const oneChunkToStart: Plugin = {
  name: "one-chunk-to-start",
  setup: (bundler) => {
    bundler.onResolve({ filter: /^\./ }, ({ path, kind, resolveDir }) =>
      kind === "dynamic-import" && resolveDir.startsWith(join(root, "src"))
        ? { path: relative(root, resolve(resolveDir, path)), namespace: "lazy" }
        : undefined,
    );
    bundler.onLoad({ filter: /^/, namespace: "lazy" }, ({ path }) => ({
      contents: `import ${JSON.stringify(main)}; export * from ${JSON.stringify(join(root, path))};`,
      resolveDir: root,
    }));
  },
};

// The CLI: a bundle, since reading Effect's modules one by one takes longer than all the rest of a start.
// It stays at the depth of the source, so that paths from `import.meta.url` hold.
const bin = join(dist, "adapters", "bin");
const { metafile } = await build({
  ...NODE_BUNDLE,
  entryPoints: [join(root, "src", "adapters", "bin", "chela.ts")],
  outdir: bin,
  minifySyntax: true,
  external: ["esbuild", "sucrase", "@effect/schema"],
  banner: {
    js: 'import { createRequire as __requireAt } from "node:module"; const require = __requireAt(import.meta.url);',
  },
  plugins: [requireBuiltins, oneChunkToStart],
  logLevel: "warning",
  metafile: true,
});
// A namespace that is used as a value keeps all of its module, and with `effect/Schema` that slows every start.
const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.entries(inputs));
if (bundled.some(([file, { bytesInOutput }]) => file.includes("/fast-check/") && bytesInOutput > 10_000)) {
  throw new Error(
    "The CLI's bundle has all of effect/Schema. Write Schema.name, and do not destructure the namespace.",
  );
}
writeNotices(dist, [vendored, metafile]);
// A worker thread's code is found beside the module that starts it.
const postgres = join("adapters", "storage", "postgres");
for (const folder of [join(dist, postgres), bin]) {
  for (const name of ["sync-thread.cjs", "dial.cjs"]) cpSync(join(root, "src", postgres, name), join(folder, name));
}
// Node reads the nearest package.json for each chunk, and the package's own is long.
writeFileSync(join(bin, "package.json"), '{ "type": "module" }\n');
chmodSync(join(bin, "chela.js"), 0o755);
