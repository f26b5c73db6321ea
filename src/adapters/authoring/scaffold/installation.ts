/** The Chela that is running, as something that a project can depend on. */
import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { buffer } from "node:stream/consumers";
import { create } from "tar";
import { nativeRequire } from "../../loader/installation.js";

interface OwnPackage {
  readonly version: string;
  readonly dependencies: Readonly<Record<string, string>>;
  readonly devDependencies: Readonly<Record<string, string>>;
}

const packageFile = nativeRequire.resolve("../../../package.json");
const own = nativeRequire(packageFile) as OwnPackage;

export const ownRanges: Readonly<Record<string, string>> = { ...own.dependencies, ...own.devDependencies };

/**
 * An archive, since npm would run the `prepare` script of a folder that it links to, and a link would not outlast a
 * clone. It is named after its content, so that no lock file mistakes one build for another.
 */
export const packInstallation = async (): Promise<{ readonly name: string; readonly bytes: Buffer }> => {
  const options = { cwd: dirname(packageFile), prefix: "package", gzip: true, portable: true, mtime: new Date(0) };
  // A package manager may have hard-linked equal files, and npm skips an archive's links.
  const linkCache = Object.assign(new Map(), { set: () => linkCache });
  const bytes = await buffer(create({ ...options, linkCache, follow: true }, ["package.json", "dist"]));
  const digest = createHash("sha256").update(bytes).digest("hex").slice(0, 8);
  return { name: `vendor/chela-${own.version}-${digest}.tgz`, bytes };
};
