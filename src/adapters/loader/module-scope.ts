/** What Node gives to a module's code, `require` and `import.meta`, made to go through a space. */
import Module from "node:module";
import { dirname, isAbsolute, join, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { codedError } from "./errors.js";
import { nativeRequire, sdkDir } from "./installation.js";
import { builtinId } from "./resolve/builtins.js";
import { searchPaths } from "./resolve/files.js";
import type { Condition } from "./resolve/package-map.js";
import { type Importer, isPath, type Resolve } from "./resolve/resolver.js";

export interface Loading {
  readonly resolve: Resolve;
  readonly require: (specifier: string, importer: Importer) => unknown;
}

/** The path or URL of a module. OpenClaw's own entry is given as the SDK's, so that no real copy is pointed at. */
const whereIs = (loading: Loading, specifier: string, importer: Importer, condition: Condition): string => {
  const target = loading.resolve(specifier, importer, condition);
  if (target.kind !== "absent") return target.id;
  if (target.id === "openclaw") return whereIs(loading, "openclaw/plugin-sdk", importer, condition);
  const code = condition === "import" ? "ERR_MODULE_NOT_FOUND" : "MODULE_NOT_FOUND";
  throw codedError(code, `Cannot find module '${specifier}' imported from ${importer.file}. Chela's SDK lacks it.`);
};

export const makeRequire = (loading: Loading, importer: Importer): NodeJS.Require => {
  const resolve = (specifier: string, options?: { paths?: ReadonlyArray<string> }): string => {
    if (builtinId(specifier)) return specifier;
    let failure: unknown;
    for (const from of options?.paths?.length ? options.paths.map(inside) : [importer]) {
      try {
        return whereIs(loading, specifier, from, "require");
      } catch (error) {
        failure ??= error;
      }
    }
    throw failure;
  };
  resolve.paths = (specifier: string) => {
    if (builtinId(specifier)) return null;
    return isPath(specifier) ? [dirname(importer.file)] : searchPaths(dirname(importer.file));
  };
  const { cache, extensions, main } = nativeRequire;
  return Object.assign((specifier: string) => loading.require(specifier, importer), {
    resolve,
    cache,
    extensions,
    main,
  });
};

const inside = (dir: string): Importer => ({ file: join(dir, "package.json") });

export const makeImportMeta = (loading: Loading, importer: Importer, query: string): object => {
  const url = pathToFileURL(importer.file).href + query;
  return {
    url,
    filename: importer.file,
    dirname: dirname(importer.file),
    resolve: (specifier: string): string => {
      try {
        const id = whereIs(loading, specifier, importer, "import");
        // Node resolves a folder to itself, where an import of it would go on to its index.
        if (!/(?:^|\/)\.{0,2}$/.test(specifier)) return isAbsolute(id) ? pathToFileURL(id).href : id;
      } catch (error) {
        // A path need not exist.
        if (!isPath(specifier) && !specifier.startsWith("file:")) throw error;
      }
      return new URL(specifier, url).href;
    },
  };
};

/** `node:module`, with a `createRequire` that stays in the space. */
export const makeModuleBuiltin = (loading: Loading): unknown => {
  const createRequire = (from: string | URL) => {
    const path = String(from).startsWith("file:") ? fileURLToPath(from) : from;
    // Node's own function has the right error for anything else.
    if (typeof path !== "string" || !isAbsolute(path)) return Module.createRequire(from);
    if (path.startsWith(sdkDir)) return makeRequire(loading, { file: path, origin: "sdk" });
    return makeRequire(loading, path.endsWith(sep) ? inside(path) : { file: path });
  };
  const builtin: unknown = new Proxy(Module, {
    get: (target, key) =>
      key === "createRequire" ? createRequire : key === "Module" ? builtin : Reflect.get(target, key),
    // Interop helpers copy descriptors.
    getOwnPropertyDescriptor: (target, key) => {
      const descriptor = Reflect.getOwnPropertyDescriptor(target, key);
      return key === "createRequire" ? { ...descriptor, value: createRequire } : descriptor;
    },
  });
  return builtin;
};
