/** The checks that read the package, and run none of it. */
import { existsSync, readdirSync } from "node:fs";
import { join, relative, sep } from "node:path";
import * as Either from "effect/Either";
import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import { refusedBy } from "../../../domain/checks/portability.js";
import type { Release } from "../../../domain/checks/releases.js";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import type { Candidate } from "../../../domain/plugins/candidate.js";
import { manifestNameIn, readPackage, readPluginPackage } from "../../discovery/plugin-package.js";
import { type Reach, reachOf } from "./imports.js";

export interface Package extends Reach {
  readonly root: string;
  readonly candidate: Candidate;
  readonly file: ReturnType<typeof readPackage>;
  readonly entries: ReadonlyArray<string>;
}

/** Reads it as an installed package: it must name its entries, and the built ones count. */
export const readInstalled = async (root: string): Promise<Package> => {
  const folder = { root, names: readdirSync(root), origin: "global" as const };
  const candidate = readPluginPackage(folder, true);
  const entries = "files" in candidate.code ? Object.values(candidate.code.files).flat().filter(Boolean) : [];
  return { root, candidate, file: readPackage(folder), entries, ...(await reachOf(root, entries)) };
};

const demandsOf = ({ file }: Package) => {
  const { compat, install } = Either.getOrUndefined(file.block) ?? {};
  return [
    { range: compat?.pluginApi, key: ["compat", "pluginApi"] },
    { range: install?.minHostVersion, key: ["install", "minHostVersion"] },
  ].flatMap(({ range, key }) =>
    range ? [{ range, name: `openclaw.${key.join(".")}`, location: file.locate(key) }] : [],
  );
};

/** `packed` is what the tarball would hold, where that is known. */
export const packagingFaults = (pack: Package, packed: ReadonlyArray<string> | undefined): ReadonlyArray<Problem> => {
  const { root, candidate, files } = pack;
  const location = { file: join(root, "package.json") };
  const malformed = demandsOf(pack).find(({ range }) => validRange(range, { loose: true }) === null);
  if (malformed) {
    const message = `${malformed.name} is "${malformed.range}", which is no range of versions.`;
    return [{ code: "package_invalid", message, fix: 'Write it as ">=2026.7.1".', location: malformed.location }];
  }
  if (candidate.problem) return [candidate.problem];
  if (candidate.bundle) return [];
  if (!existsSync(location.file)) {
    const fix = 'Add one with "openclaw": { "extensions": ["./index.js"] }.';
    return [{ code: "package_invalid", message: "It has no package.json, so it cannot be installed.", fix, location }];
  }
  const manifest = manifestNameIn(readdirSync(root));
  return [...(manifest ? [join(root, manifest)] : []), ...files]
    .map((file) => relative(root, file).replaceAll(sep, "/"))
    .filter((path) => packed && !packed.includes(path))
    .map((path) => ({
      code: "package_file_unpublished",
      message: `npm would leave ${path} out of the tarball, and the plugin needs it.`,
      fix: `List it under "files" in package.json, and see that no .npmignore has it.`,
      location,
    }));
};

/** OpenClaw takes no `||`, reads a whole bare version as that version alone, and a bare `2026.7` as a least version. */
const admits = (range: string, version: string): boolean =>
  !range.includes("||") && satisfies(version, range.replace(/^\s*(?=\d+\.\d+\s*$)/, ">="), { loose: true });

/** What a release would refuse the package for. */
export const packageOnTarget = (pack: Package, release: Release): ReadonlyArray<Problem> => {
  const refused = refusedBy(release);
  const isSourceOnly = (file: string): boolean =>
    /\.[cm]?ts$/.test(file) && ![".js", ".mjs", ".cjs"].some((built) => existsSync(file.replace(/\.[cm]?ts$/, built)));
  const main = "files" in pack.candidate.code ? pack.candidate.code.files.main : [];
  return [
    ...demandsOf(pack)
      .filter(
        ({ name, range }) =>
          !admits(range, release.version) || (name.endsWith("Version") && !/^>=\d+\.\d+\.\S+$/.test(range)),
      )
      .map(({ name, range, location }) =>
        refused(
          `${name} is "${range}".`,
          "does not load the plugin",
          `If it runs there, write ">=${release.version}", or an earlier version.`,
          location,
        ),
      ),
    ...main
      .filter(isSourceOnly)
      .map((file) =>
        refused(
          `The entry ${relative(pack.root, file)} is TypeScript, and the package has no build of it.`,
          "does not install such a package",
          "Build it first: into dist/, or to a file that openclaw.runtimeExtensions names.",
          pack.file.locate(["extensions"]),
        ),
      ),
  ];
};
