import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Metafile } from "esbuild";

const manifestOf = (folder: string): { name: string; version: string; license: string; dependencies?: object } =>
  JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

/** The folder of a file's package. A minified file is a bundle itself, so its package's dependencies count too. */
const packagesIn = (file: string): string[] => {
  const [folder, modules = ""] = /^(.*node_modules\/)(?:@[^/]+\/)?[^/]+/.exec(file) ?? [];
  if (!folder) return [];
  const inside = file.endsWith(".min.js") ? Object.keys(manifestOf(folder).dependencies ?? {}) : [];
  const installed = (name: string) => [join(folder, "node_modules", name)].find(existsSync) ?? join(modules, name);
  return [folder, ...inside.map(installed)];
};

const noticeOf = (folder: string): string => {
  const { name, version, license } = manifestOf(folder);
  const read = (names: RegExp): string[] =>
    readdirSync(folder).flatMap((file) => (names.test(file) ? readFileSync(join(folder, file), "utf8").trim() : []));
  const files = read(/^(licen[cs]e|notice|copying)/i);
  const texts = files.length > 0 ? files : read(/^readme/i).flatMap((text) => /^#+ licen[cs]e.*/ims.exec(text) ?? []);
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
};

/** Writes `dist/licenses.txt`, with the licence of each package that has code in one of the bundles. */
export const writeNotices = (dist: string, bundles: readonly Metafile[]): void => {
  const folders = bundles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .flatMap(([file, { bytesInOutput }]) => (bytesInOutput > 0 ? packagesIn(file) : []));
  const head = "The packages that are bundled in vendor/ and adapters/bin/. The Control UI's are in ui/licenses.txt.";
  const notices = [...new Set(folders)].map(noticeOf).sort();
  writeFileSync(join(dist, "licenses.txt"), `${[head, ...notices].join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
};
