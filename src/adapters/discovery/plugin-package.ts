import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as Either from "effect/Either";
import satisfies from "semver/functions/satisfies.js";
import { PLUGIN_API_VERSION } from "../../domain/contract/api.js";
import { childrenOf, formatIssues, getIn, type Path } from "../../domain/data.js";
import { decode } from "../../domain/decode.js";
import type { Location, Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Candidate } from "../../domain/plugins/candidate.js";
import { notPortable, type Unportable } from "../../domain/plugins/gaps.js";
import {
  decodeManifest,
  MAX_MANIFEST_BYTES,
  type Manifest,
  PRODUCT_NAMES,
  salvageManifest,
} from "../../domain/plugins/manifest.js";
import { ChannelBlock, PackageBlock } from "../../domain/plugins/package-entries.js";
import { readJson5File } from "../json5/read.js";
import { bundleFormatOf, readBundle } from "./bundle-package.js";
import { type PluginFolder, resolveEntryFiles, scriptNamed } from "./entry-files.js";

export const MAX_PACKAGE_BYTES = 2 * 1024 * 1024;

export const manifestNameIn = (names: ReadonlyArray<string>): string | undefined =>
  PRODUCT_NAMES.map((product) => `${product}.plugin.json`).find((name) => names.includes(name));

const ifOld = (topic: Unportable, name: string | undefined): ReadonlyArray<Problem> =>
  name && !name.startsWith("openclaw")
    ? [notPortable(topic, `The package uses the old name "${name}".`, "Rename it for openclaw.")]
    : [];

interface ManifestFile {
  readonly manifest: Manifest;
  readonly problem?: Problem;
  readonly warnings?: ReadonlyArray<Problem>;
  readonly locate?: (path: Path) => Location;
}

/** The ASCII words of a file that is too large or not UTF-8, which is enough to salvage it. A pipe is not opened. */
const legibleText = (file: string): string =>
  Either.getOrElse(
    Either.try(() => (statSync(file).isFile() ? readFileSync(file, "latin1").replaceAll("\0", "") : "")),
    () => "",
  );

const readManifest = ({ root, names }: PluginFolder, fallbackId: string): ManifestFile => {
  const name = manifestNameIn(names);
  const broken = (text: string, problem: Problem): ManifestFile => ({
    manifest: salvageManifest(text, fallbackId),
    problem,
  });
  if (!name) {
    const fix = 'Add it, with at least { "id": "…", "configSchema": { "type": "object" } }.';
    return broken("", {
      code: "manifest_missing",
      message: "The plugin has no manifest.",
      fix,
      location: { file: join(root, "openclaw.plugin.json") },
    });
  }
  const fix = "Correct the manifest.";
  const file = readJson5File(join(root, name), { maxBytes: MAX_MANIFEST_BYTES });
  if (Either.isLeft(file)) {
    const { text = legibleText(join(root, name)), message, location } = file.left;
    return broken(text, { code: "manifest_invalid", message, fix, location });
  }
  const { value, text, locate } = file.right;
  return Either.match(decodeManifest(value), {
    onRight: ({ manifest, dropped }): ManifestFile => ({
      manifest,
      locate,
      warnings: dropped.map((issue) => ({
        code: "manifest_invalid",
        message: `${formatIssues([issue])}, so ${issue.path[0]} is ignored.`,
        fix,
        location: locate(issue.path),
      })),
    }),
    onLeft: (issues) =>
      broken(text, {
        code: "manifest_invalid",
        message: `${formatIssues(issues)}.`,
        fix,
        location: locate(issues[0]?.path ?? []),
      }),
  });
};

interface PackageFile {
  readonly name?: string;
  readonly version?: string;
  readonly dependencies?: ReadonlyArray<string>;
  /** The key that holds the block, if any does. */
  readonly key?: string;
  readonly block: Either.Either<PackageBlock, Problem>;
  readonly locate: (path: Path) => Location;
}

export const readPackage = ({ root, names }: PluginFolder): PackageFile => {
  const path = join(root, "package.json");
  const invalid = (message: string, location: Location): Problem => ({
    code: "package_invalid",
    message,
    fix: "Correct package.json.",
    location,
  });
  if (!names.includes("package.json")) return { block: Either.right({}), locate: () => ({ file: path }) };
  const file = readJson5File(path, { maxBytes: MAX_PACKAGE_BYTES });
  if (Either.isLeft(file))
    return { block: Either.left(invalid(file.left.message, file.left.location)), locate: () => ({ file: path }) };
  const { value } = file.right;
  const text = (field: string): string | undefined =>
    [getIn(value, [field])].find((found) => typeof found === "string");
  const key = PRODUCT_NAMES.find((product) => getIn(value, [product]) !== undefined);
  const locate = (inBlock: Path): Location => file.right.locate(key ? [key, ...inBlock] : []);
  const block = Either.mapLeft(decode(PackageBlock, key ? getIn(value, [key]) : {}), (issues) =>
    invalid(`${formatIssues(issues, [key ?? ""])}.`, locate(issues[0]?.path ?? [])),
  );
  const dependencies = childrenOf(getIn(value, ["dependencies"])).map(([name]) => String(name));
  return { dependencies, name: text("name"), version: text("version"), key, block, locate };
};

/** A bare version is a least version, since Chela also serves the plugins of earlier releases. */
export const incompatibility = (
  { compat, install }: PackageBlock,
  locate: PackageFile["locate"],
): Problem | undefined => {
  const demands = [
    { range: compat?.pluginApi, key: ["compat", "pluginApi"] },
    { range: install?.minHostVersion, key: ["install", "minHostVersion"] },
  ];
  const unmet = demands.find(
    ({ range }) =>
      range && !satisfies(PLUGIN_API_VERSION, range.replace(/^\s*v?(?=\d[\w.+-]*\s*$)/, ">="), { loose: true }),
  );
  return (
    unmet && {
      code: "plugin_incompatible",
      message: `It needs OpenClaw ${unmet.range}, and Chela serves the plugin API of ${PLUGIN_API_VERSION}.`,
      fix: "Install a release of the plugin that fits.",
      location: locate(unmet.key),
    }
  );
};

const isInstalled = (name: string, from: string): boolean =>
  existsSync(join(from, "node_modules", name)) || (dirname(from) !== from && isInstalled(name, dirname(from)));

const isNative = (folder: PluginFolder): boolean =>
  manifestNameIn(folder.names) !== undefined ||
  (folder.names.includes("package.json") && readPackage(folder).key !== undefined);

/** `strict`, for a folder among others: an ordinary npm package with an index file is not a plugin. */
export const looksLikePlugin = (folder: PluginFolder, strict: boolean): boolean =>
  isNative(folder) ||
  bundleFormatOf(folder) !== undefined ||
  (scriptNamed(folder.names, "index") !== undefined && !(strict && folder.names.includes("package.json")));

/**
 * Reads and checks one plugin's files, and runs none. `entryName` is set when the user named a file, not the folder.
 * `entries` count in place of those that the package names.
 */
export const readPluginPackage = (
  folder: PluginFolder,
  handedIn: boolean,
  entryName?: string,
  entries: PackageBlock | undefined = entryName ? { extensions: [entryName] } : undefined,
): Candidate => {
  const { root, origin } = folder;
  const pack = readPackage(folder);
  const format = entryName === undefined && !isNative(folder) ? bundleFormatOf(folder) : undefined;
  if (format) return { ...readBundle(folder, format, handedIn), packageName: pack.name, packageVersion: pack.version };
  const fallbackId = entryName?.replace(/\.[^.]*$/, "") ?? pack.name?.replace(/^@.*\//, "") ?? basename(root);
  const { manifest, problem, locate, warnings = [] } = readManifest(folder, fallbackId);
  const files = Either.flatMap(pack.block, (block) => {
    const unmet = incompatibility(block, pack.locate);
    return unmet ? Either.left(unmet) : resolveEntryFiles(folder, entries ?? block, pack.locate);
  });
  const { channel, startup } = Either.getOrElse(pack.block, (): PackageBlock => ({}));
  return {
    manifest,
    origin,
    handedIn,
    rootDir: root,
    source: Either.getOrUndefined(files)?.main[0] ?? root,
    packageName: pack.name,
    packageVersion: pack.version,
    dependencies: () =>
      (pack.dependencies ?? [])
        .filter((name) => !PRODUCT_NAMES.some((product) => product === name))
        .map((name) => ({ name, installed: isInstalled(name, root) })),
    code: { files: Either.getOrElse(files, () => ({ main: [] })) },
    channel: channel === undefined ? undefined : Either.getOrUndefined(decode(ChannelBlock, channel)),
    defersFullLoad: startup?.deferConfiguredChannelFullLoadUntilAfterListen === true,
    problem: problem ?? Either.getOrUndefined(Either.flip(files)),
    locateInManifest: locate,
    warnings: [
      ...warnings,
      ...ifOld("old-manifest", manifestNameIn(folder.names)),
      ...ifOld("old-package-key", pack.key),
    ],
  };
};
