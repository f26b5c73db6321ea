// Records the names that an installed `openclaw` package offers plugins, for the compatibility page. It reads the
// export map and the type declarations, and runs nothing. Usage: npx tsx scripts/read-openclaw.ts <package folder>
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder of an installed openclaw package.");
const read = (...path: string[]): string => readFileSync(join(folder, ...path), "utf8");

const types = readdirSync(join(folder, "dist"))
  .filter((name) => /^plugin-entry.*\.d\.ts$/.test(name))
  .map((name) => read("dist", name))
  .join("\n");

const declaration = (name: string): string => {
  const found = new RegExp(`^type ${name} = (.*;$|[^]*?^};)`, "m").exec(types);
  if (!found) throw new Error(`The package does not declare ${name} where this script looks.`);
  return found[0];
};

const captures = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name = ""]) => name);

/** The members of `api` that are neither registrations nor actions. */
const VALUES = `id name version description source runtimeSource rootDir registrationMode config pluginConfig runtime
  logger session agent runContext lifecycle resolvePath`.split(/\s+/);

/** `namespace.member`, or the namespace alone where its type is declared elsewhere. */
const runtimeNames = (type: string): string[] =>
  declaration(type)
    .split(/^ {2}(?=\w)/m)
    .slice(1)
    .flatMap((text) => {
      const namespace = /^\w+/.exec(text)?.[0] ?? "";
      const members = captures(text, /^ {4}(\w+)\??[:(<]/gm);
      return members.length > 0 ? members.map((member) => `${namespace}.${member}`) : namespace;
    });

const { version, exports }: { version: string; exports: Record<string, { types?: string }> } = JSON.parse(
  read("package.json"),
);
const subpaths = (isTyped: boolean): string[] =>
  Object.entries(exports)
    .filter(([path, entry]) => path.startsWith("./plugin-sdk/") && Boolean(entry.types) === isTyped)
    .map(([path]) => path.slice("./plugin-sdk/".length))
    .sort();

const names = {
  version,
  publicSubpaths: subpaths(true),
  privateSubpaths: subpaths(false),
  methods: captures(declaration("OpenClawPluginApi"), /^ {2}(?:readonly )?(\w+)\??[:(<]/gm)
    .filter((name) => !VALUES.includes(name))
    .sort(),
  hooks: captures(declaration("PluginHookName"), /"(\w+)"/g).sort(),
  runtime: [...new Set(["PluginRuntimeCore", "PluginRuntime"].flatMap(runtimeNames))].sort(),
};
writeFileSync(new URL("pages/openclaw-names.json", import.meta.url), `${JSON.stringify(names, null, 2)}\n`);
