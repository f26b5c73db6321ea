import * as Either from "effect/Either";
import { childrenOf, getIn } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { PRODUCT_NAMES } from "../plugins/manifest.js";
import { isPackageName } from "./source.js";

interface Dependency {
  readonly name: string;
  readonly spec: string;
  readonly optional: boolean;
}

const listed = (pack: unknown, field: string): ReadonlyArray<Dependency> =>
  childrenOf(getIn(pack, [field])).map(([name, spec]) => ({
    name: String(name),
    spec: String(spec),
    optional: field === "optionalDependencies",
  }));

/** What a `package.json` needs at run time. The host itself stands in for OpenClaw. */
export const dependenciesOf = (pack: unknown): ReadonlyArray<Dependency> => {
  const all = [
    ...listed(pack, "peerDependencies").filter(({ name }) => !getIn(pack, ["peerDependenciesMeta", name, "optional"])),
    ...listed(pack, "dependencies"),
    ...listed(pack, "optionalDependencies"),
  ];
  return [...new Map(all.map((dependency) => [dependency.name, dependency])).values()].filter(
    ({ name }) => !PRODUCT_NAMES.some((product) => product === name),
  );
};

/** A range, a tag, an alias or a tarball's URL. npm would build a folder or a git repository, which runs its scripts. */
const isPublished = ({ name, spec }: Dependency): boolean =>
  isPackageName(name) &&
  (/^(?:npm:(?:@[^/@]+\/)?)?(?!\.)[^:/\\]*$/.test(spec) || /^https?:\/\/[^#]+\.(?:tgz|tar\.gz)$/.test(spec));

/**
 * The `package.json` of the npm project that fetches a plugin's dependencies. The plugin's own is not used, so its
 * scripts, workspaces, development dependencies and `.npmrc` have no say. Wherever in the tree a package depends on
 * OpenClaw, it gets the empty package in the folder `standIn`.
 */
export const projectFor = (wanted: ReadonlyArray<Dependency>, standIn: string): Either.Either<object, Problem> => {
  const unpublished = wanted.find((dependency) => !dependency.optional && !isPublished(dependency));
  if (unpublished) {
    return Either.left({
      code: "package_invalid",
      message: `Its dependency "${unpublished.name}" does not come from a registry, and is not in the package.`,
      fix: "Bundle that dependency, or install the dependencies yourself and use --link.",
    });
  }
  const specs = (optional: boolean): Record<string, string> =>
    Object.fromEntries(
      wanted.filter((each) => each.optional === optional && isPublished(each)).map(({ name, spec }) => [name, spec]),
    );
  return Either.right({
    private: true,
    dependencies: specs(false),
    optionalDependencies: specs(true),
    overrides: Object.fromEntries(PRODUCT_NAMES.map((product) => [product, `file:${standIn}`])),
  });
};
