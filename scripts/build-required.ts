/** Bundles, as CommonJS, the inner libraries that are loaded through `createRequire`, where no bundler sees them. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, sep } from "node:path";
import { build, type Metafile } from "esbuild";
import { NODE_BUNDLE } from "./build-vendor.js";

/** Each is of a package among the `devDependencies`. */
const REQUIRED = ["ajv", "markdown-it", "sucrase", "sucrase/package.json"];

/** `nativeRequire("name")`, or `createRequire(…)("name")`. The groups are the end of the callee, and the specifier. */
const CALL = new RegExp(String.raw`(\bnativeRequire\d*|\))\("(${REQUIRED.join("|")})"\)`, "g");

const moduleOf = (specifier: string): string => specifier.replaceAll("/", "-");

/** Points those calls, in the library and in the CLI's bundle, into `dist/vendor`, and builds what they expect there. */
export const buildRequired = async (dist: string): Promise<Metafile> => {
  const vendor = join(dist, "vendor");
  const unseen = new Set(REQUIRED);
  for (const name of readdirSync(join(dist, "adapters"), { recursive: true, encoding: "utf8" })) {
    if (!name.endsWith(".js")) continue;
    const file = join(dist, "adapters", name);
    const code = readFileSync(file, "utf8");
    const redirected = code.replace(CALL, (_, callee: string, specifier: string) => {
      unseen.delete(specifier);
      // `nativeRequire` resolves from where it was made, which is as deep in the bundle as in the library.
      const from = callee === ")" ? dirname(file) : join(dist, "adapters", "loader");
      return `${callee}("${relative(from, vendor).replaceAll(sep, "/")}/${moduleOf(specifier)}.cjs")`;
    });
    if (redirected !== code) writeFileSync(file, redirected);
  }
  if (unseen.size > 0) throw new Error(`No call that requires ${[...unseen].join(" or ")} was found to redirect.`);

  const require = createRequire(import.meta.url);
  const { metafile } = await build({
    ...NODE_BUNDLE,
    entryPoints: REQUIRED.map((specifier) => ({ in: require.resolve(specifier), out: moduleOf(specifier) })),
    outdir: vendor,
    outExtension: { ".js": ".cjs" },
    format: "cjs",
    splitting: false,
    logLevel: "warning",
    metafile: true,
  });
  return metafile;
};
