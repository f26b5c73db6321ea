/** Decides what a specifier means, and whether the space or Node runs it. */

import { dirname, extname, isAbsolute, join, resolve as resolvePath, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { needsCompiler } from "../compile/transform.js";
import { codedError } from "../errors.js";
import { realDir, sdkDir } from "../installation.js";
import { hostPackages, isLent, parseSdkSpecifier, type SdkRequest } from "../sdk/specifier.js";
import { builtinId } from "./builtins.js";
import { findFile, findInPackage } from "./files.js";
import { type Condition, mapSubpath } from "./package-map.js";
import { makePackages, type Packages } from "./packages.js";

/** Whose code a file is. */
export type Origin = "plugin" | "dependency" | "sdk";

export type Target = { readonly sdk?: SdkRequest } & (
  | { readonly kind: "builtin"; readonly id: string }
  /** Runs in the space. Each `query` gives another instance. */
  | { readonly kind: "source"; readonly id: string; readonly query: string; readonly origin: Origin }
  /** Runs in Node, once for the process. `id` is a path, or a URL such as `data:`. */
  | { readonly kind: "native"; readonly id: string; readonly esm: boolean }
  /** A part of OpenClaw that Chela has nothing for. */
  | { readonly kind: "absent"; readonly id: string }
  /** The module through which the SDK finds its host. */
  | { readonly kind: "host"; readonly id: string }
);

/** Has no `origin` if it is only a path that was given to `createRequire`. */
export interface Importer {
  readonly file: string;
  readonly origin?: Origin;
}

export type Resolve = (specifier: string, importer: Importer, condition: Condition) => Target;

export interface Resolver {
  /** Throws an error with Node's code if there is no such module. */
  readonly resolve: Resolve;
  /** A file that the host loads is the plugin's own, wherever it is. */
  readonly entry: (file: string) => Target;
}

export const isPath = (specifier: string): boolean => /^\.\.?(?:[/\\]|$)/.test(specifier) || isAbsolute(specifier);

const modulesSegment = `${sep}node_modules${sep}`;

/** The path down to the installed package that holds `file`; empty outside `node_modules`. */
const installedAt = (file: string) => /^.*[/\\]node_modules[/\\](?:@[^/\\]+[/\\])?[^/\\]+/.exec(file)?.[0] ?? "";

const notFound = (specifier: string, importer: Importer, condition: Condition, fix: string) =>
  codedError(
    condition === "import" ? "ERR_MODULE_NOT_FOUND" : "MODULE_NOT_FOUND",
    `Cannot find module '${specifier}' imported from ${importer.file}. ${fix}`,
  );

const source = (id: string, origin: Origin, query = ""): Target => ({ kind: "source", id, query, origin });

const hostModule = join(sdkDir, "lib", "host");

/** `root` is the plugin's real folder, ending in a separator. The SDK's own resolver has none. */
const makeResolve = (packages: Packages, root: string | undefined, resolveSdk: (request: SdkRequest) => Target) => {
  const isOwn = (file: string) =>
    root !== undefined && file.startsWith(root) && !file.includes(modulesSegment, root.length - 1);

  /** `neighbour` is the importer, if it named the file by path. */
  const classify = (file: string, neighbour: Importer | undefined, query = ""): Target => {
    const extension = extname(file);
    if (extension === ".node") return { kind: "native", id: file, esm: false };
    if (file === hostModule + extension) return { kind: "host", id: file };
    if (file.startsWith(sdkDir) || neighbour?.origin === "sdk") return source(file, "sdk");
    if (isOwn(file)) return source(file, "plugin", query);

    const owner = packages.ownerOf(dirname(file));
    if (owner && hostPackages.includes(owner.name ?? "")) {
      const name = `openclaw${file.slice(owner.dir.length).replaceAll(sep, "/")}`;
      return resolveSdk(parseSdkSpecifier(name.replace("/dist/plugin-sdk/", "/plugin-sdk/")) as SdkRequest);
    }
    if (neighbour?.origin && installedAt(file) === installedAt(neighbour.file)) {
      return source(file, neighbour.origin, query);
    }
    if (neighbour && installedAt(file) === "") return source(file, "plugin", query);
    if (owner?.usesSdk || needsCompiler(file)) return source(file, "dependency", query);
    const esm = extension === ".mjs" || (extension === ".js" && packages.scopeOf(dirname(file))?.isModule === true);
    return { kind: "native", id: file, esm };
  };

  const byUrl = (url: URL, importer: Importer) => {
    const file = findFile(packages, fileURLToPath(url));
    return file === undefined ? undefined : classify(file, importer, url.search + url.hash);
  };

  /** An import is a URL to Node, but plugins also pass raw paths, `#` and `%` included. So the path is tried first. */
  const byPath = (specifier: string, importer: Importer) => {
    const path = resolvePath(dirname(importer.file), specifier);
    const file = findFile(packages, /(?:^|\/)\.{0,2}$/.test(specifier) ? path + sep : path);
    if (file) return classify(file, importer);
    return /[?#]|%[\da-f]{2}/i.test(specifier)
      ? byUrl(new URL(specifier, pathToFileURL(importer.file)), importer)
      : undefined;
  };

  const byImportsField: Resolve = (specifier, importer, condition) => {
    const scope = packages.scopeOf(dirname(importer.file));
    const mapped = mapSubpath(scope?.imports, specifier, condition);
    if (!scope || !mapped || mapped.startsWith("#")) {
      throw notFound(specifier, importer, condition, 'Add it to "imports" in package.json.');
    }
    return resolve(isPath(mapped) ? join(scope.dir, mapped) : mapped, importer, condition);
  };

  const byPackage: Resolve = (specifier, importer, condition) => {
    const own = findInPackage(packages, specifier, dirname(importer.file), condition);
    const { file, foundIn } =
      !own.foundIn && isLent(specifier) ? findInPackage(packages, specifier, sdkDir, condition) : own;
    if (file) return classify(file, undefined);
    const fix = foundIn ? `The package in ${foundIn} does not offer it.` : "Install the plugin's dependencies.";
    throw notFound(specifier, importer, condition, fix);
  };

  const resolve: Resolve = (specifier, importer, condition) => {
    if (isPath(specifier) || specifier.startsWith("file:")) {
      const target = isPath(specifier) ? byPath(specifier, importer) : byUrl(new URL(specifier), importer);
      if (!target) throw notFound(specifier, importer, condition, "Correct the path, or build the plugin.");
      return target;
    }
    const builtin = builtinId(specifier);
    if (builtin) return { kind: "builtin", id: builtin };
    const request = parseSdkSpecifier(specifier);
    if (request) return resolveSdk(request);
    if (specifier.startsWith("#")) return byImportsField(specifier, importer, condition);
    if (/^[a-z]+:/.test(specifier)) return { kind: "native", id: specifier, esm: !specifier.startsWith("node:") };
    return byPackage(specifier, importer, condition);
  };
  return resolve;
};

/** Gives a resolver for each plugin folder. The SDK's files do not change, so what they import is worked out once. */
export const makeResolvers = (): ((rootDir: string) => Resolver) => {
  const sdkPackages = makePackages();
  const sdkFiles = new Map<string, string | undefined>();
  const sdkImports = new Map<string, Target>();

  const resolveSdk = (sdk: SdkRequest): Target => {
    const { key, name } = sdk;
    if (key && !sdkFiles.has(key)) sdkFiles.set(key, findFile(sdkPackages, join(sdkDir, `${key}.js`)));
    const file = key && sdkFiles.get(key);
    return file ? { ...source(file, "sdk"), sdk } : { kind: "absent", id: name, sdk };
  };

  const resolveInSdk = makeResolve(sdkPackages, undefined, resolveSdk);
  const fromSdk: Resolve = (specifier, importer, condition) => {
    const key = `${condition} ${specifier} ${importer.file}`;
    const target = sdkImports.get(key) ?? resolveInSdk(specifier, importer, condition);
    sdkImports.set(key, target);
    return target;
  };

  return (rootDir) => {
    const packages = makePackages();
    const root = realDir(rootDir);
    const fromPlugin = makeResolve(packages, root, resolveSdk);
    return {
      resolve: (specifier, importer, condition) => {
        // An SDK function may be handed the path of a plugin's file to load.
        const inSdk = importer.origin === "sdk" && !isAbsolute(specifier) && !specifier.startsWith("file:");
        if (inSdk) return fromSdk(specifier, importer, condition);
        return fromPlugin(specifier, importer.origin === "sdk" ? { file: importer.file } : importer, condition);
      },
      entry: (path) => {
        const file = findFile(packages, resolvePath(root, path));
        if (file) return source(file, "plugin");
        throw codedError(
          "ERR_MODULE_NOT_FOUND",
          `Cannot find module '${path}'. Correct the path, or build the plugin.`,
        );
      },
    };
  };
};
