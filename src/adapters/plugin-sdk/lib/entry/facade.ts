import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { readConfigFile } from "./config-file.js";
import { withStandInConfig } from "./stand-in-config.js";

/** One export of another of the plugin's files. Without a name: the default export, or else the module. */
export interface BundledEntryModuleRef {
  specifier: string;
  exportName?: string;
}

const MANIFESTS = ["openclaw", "clawdbot", "moltbot"].map((product) => `${product}.plugin.json`);

/** The nearest manifest marks the plugin's folder. The search ends with the entry's package. */
const manifestFolder = (dir: string): string | undefined => {
  if (MANIFESTS.some((name) => existsSync(join(dir, name)))) return dir;
  const parent = dirname(dir);
  return parent === dir || parent.endsWith(`${sep}node_modules`) ? undefined : manifestFolder(parent);
};

const refusal = (message: string): Error => Object.assign(new Error(message), { code: "plugin_entry_invalid" });

/**
 * Loads one of a plugin's public files, which must be inside its folder, symbolic links resolved. In a host
 * `createRequire` is the loader's, so the file is the very instance that this generation's imports get.
 */
export const loadBundledEntryExportSync = <Value>(
  importMetaUrl: string,
  { specifier, exportName }: BundledEntryModuleRef,
): Value => {
  const entryDir = realpathSync(dirname(fileURLToPath(importMetaUrl)));
  const root = manifestFolder(entryDir) ?? entryDir;
  const require = createRequire(importMetaUrl);
  const file = require.resolve(specifier.startsWith("file:") ? fileURLToPath(specifier) : resolve(entryDir, specifier));
  if (!realpathSync(file).startsWith(join(root, sep))) {
    throw refusal(`The entry names "${specifier}", which is outside the plugin's folder, ${root}. Move it inside.`);
  }
  const loaded = withStandInConfig(readConfigFile, () => require(file));
  const { default: main } = loaded;
  if (exportName === undefined) return main ?? loaded;
  const holder = [loaded, main].find((one) => Object.hasOwn(one ?? {}, exportName));
  if (!holder) throw refusal(`"${specifier}" has no export named ${exportName}. Correct exportName in the entry.`);
  return holder[exportName];
};
