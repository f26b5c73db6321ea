/** The CLI is a bundle, since reading Effect's modules one by one takes longer than all the rest of a start. */
import { chmodSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { build, type Metafile, type Plugin, transform } from "esbuild";
import { NODE_BUNDLE } from "./build-vendor.js";

const root = join(import.meta.dirname, "..");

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

/** esbuild splits only ES modules, and the launcher runs CommonJS. */
const asCommonJs = async (chunk: string): Promise<string> => {
  const { code } = await transform(chunk, {
    format: "cjs",
    minifyWhitespace: true,
    define: { "import.meta.url": "__chunkUrl" },
    supported: { "dynamic-import": false },
  });
  // Its copy of the exports is slow to make and to read, and adds only the mark.
  return code.replace(/__toCommonJS\((\w+)\);/, 'Object.defineProperty($1,"__esModule",{value:true});');
};

/** `bin` is at the depth of the source, so that paths from `import.meta.url` hold. */
export const buildCli = async (bin: string): Promise<Metafile> => {
  const launcher = join(root, "src", "adapters", "bin", "chela.ts");
  await build({ ...NODE_BUNDLE, entryPoints: [launcher], outdir: bin, format: "cjs", splitting: false });
  chmodSync(join(bin, "chela.js"), 0o755);
  writeFileSync(join(bin, "package.json"), '{ "type": "commonjs" }\n');

  const { metafile, outputFiles } = await build({
    ...NODE_BUNDLE,
    entryPoints: [main],
    outdir: bin,
    minifySyntax: true,
    external: ["esbuild", "sucrase", "@effect/schema"],
    plugins: [oneChunkToStart],
    logLevel: "warning",
    metafile: true,
    write: false,
  });
  await Promise.all(outputFiles.map(async ({ path, text }) => writeFileSync(path, await asCommonJs(text))));

  // A namespace that is used as a value keeps all of its module, and with `effect/Schema` that slows every start.
  const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.entries(inputs));
  if (bundled.some(([file, { bytesInOutput }]) => file.includes("/fast-check/") && bytesInOutput > 10_000)) {
    throw new Error(
      "The CLI's bundle has all of effect/Schema. Write Schema.name, and do not destructure the namespace.",
    );
  }
  return metafile;
};
