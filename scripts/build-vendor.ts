/** Bundles the libraries that neither the public types nor plugins see. Installed, they are mostly maps and sources. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, relative, sep } from "node:path";
import { build, type Metafile, type Plugin } from "esbuild";

/** Packages and scopes. Each is among the `devDependencies`. */
const VENDORED = [
  "@ai-sdk",
  "@effect/platform-node",
  "@modelcontextprotocol",
  "@opentelemetry",
  "ajv",
  "ajv-formats",
  "tar",
  "yaml",
];

/** An import as tsc writes it. The groups are what leads up to the specifier, any names in braces, and the specifier. */
const IMPORT = new RegExp(
  String.raw`(^import (?:\{(.*)\}|\* as \w+) from |\bimport\()"((?:${VENDORED.join("|")})(?:/[^"]+)?)"`,
  "gm",
);

/** What these bundles and the CLI's have in common. */
export const NODE_BUNDLE = {
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  minifyWhitespace: true,
} as const;

const root = join(import.meta.dirname, "..");

/** Points the library's imports into `vendor`, and gives the source of each module that they now expect there. */
const redirectImports = (dist: string, vendor: string): Map<string, Set<string>> => {
  const modules = new Map<string, Set<string>>();
  for (const name of readdirSync(dist, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".js"))) {
    const file = join(dist, name);
    const code = readFileSync(file, "utf8");
    const redirected = code.replace(IMPORT, (_, lead: string, names: string | undefined, specifier: string) => {
      const module = specifier.replace(/^@|\.js$/g, "").replaceAll("/", "-");
      const lines = modules.get(module) ?? new Set();
      const wanted = names?.match(/(?<=^\s*|,\s*)\w+/g)?.map((name) => `{ ${name} }`) ?? ["*"];
      for (const what of wanted) lines.add(`export ${what} from "${specifier}";`);
      modules.set(module, lines);
      return `${lead}"${relative(dirname(file), vendor).replaceAll(sep, "/")}/${module}.js"`;
    });
    if (redirected !== code) writeFileSync(file, redirected);
  }
  return modules;
};

// CommonJS code requires Node's modules. With an import for each, no chunk needs `createRequire`, and so a chunk that
// uses nothing of Node's still runs anywhere.
const importBuiltins: Plugin = {
  name: "import-builtins",
  setup: (bundler) => {
    bundler.onResolve({ filter: /^[a-z]/ }, ({ path, kind }) =>
      kind === "require-call" && isBuiltin(path) ? { path, namespace: "builtin" } : undefined,
    );
    bundler.onLoad({ filter: /^/, namespace: "builtin" }, ({ path }) => ({
      contents: `import builtin from "${path}"; module.exports = builtin;`,
    }));
  },
};

/** Builds `dist/vendor`, with a module for each specifier, so that what was loaded lazily still is. */
export const buildVendor = async (dist: string, dependencies: readonly string[]): Promise<Metafile> => {
  const vendor = join(dist, "vendor");
  const modules = redirectImports(dist, vendor);
  const entries: Plugin = {
    name: "entries",
    setup: (bundler) => {
      bundler.onResolve({ filter: /^/ }, ({ path, kind }) =>
        kind === "entry-point" ? { path, namespace: "entry" } : undefined,
      );
      bundler.onLoad({ filter: /^/, namespace: "entry" }, ({ path }) => ({
        contents: [...(modules.get(path) ?? [])].join("\n"),
        resolveDir: root,
      }));
    },
  };
  const { metafile } = await build({
    ...NODE_BUNDLE,
    entryPoints: [...modules.keys()].map((module) => ({ in: module, out: module })),
    outdir: vendor,
    external: [...dependencies],
    plugins: [entries, importBuiltins],
    logLevel: "warning",
    metafile: true,
  });
  if (readdirSync(vendor).some((name) => readFileSync(join(vendor, name), "utf8").includes("Dynamic require of"))) {
    throw new Error("A vendored library calls require for what is not bundled. Make that library a dependency again.");
  }
  return metafile;
};
