/** The modules that Node itself loads. They are shared by every space, and hold on to none. */
import Module from "node:module";
import { isAbsolute, join } from "node:path";
import { pathToFileURL } from "node:url";
import { nativeRequire, sdkDir } from "./installation.js";
import { Namespace } from "./namespace.js";

export interface Builtin {
  readonly exports: unknown;
  readonly namespace: Namespace;
}

export interface Natives {
  readonly builtin: (id: string) => Builtin;
  readonly import: (id: string) => Promise<void>;
  /** The namespace of an ES module that `import` has finished with. */
  readonly imported: (id: string) => object | undefined;
}

export const asBuiltin = (exports: unknown): Builtin => {
  const namespace = new Namespace();
  namespace.define("default", () => exports);
  namespace.mirror(exports);
  return { exports, namespace };
};

/** Node's own `import()`. Test runners and bundlers rewrite one that is written in this file. */
const compileImport = (): ((url: string) => Promise<object>) => {
  const file = join(sdkDir, "import.cjs");
  const module = new Module(file) as Module & { _compile(code: string, file: string): void };
  module._compile("module.exports = (url) => import(url);", file);
  return module.exports;
};

export const makeNatives = (): Natives => {
  const builtins = new Map<string, Builtin>();
  const imported = new Map<string, object>();
  let nativeImport: ReturnType<typeof compileImport> | undefined;
  return {
    builtin: (id) => {
      const builtin = builtins.get(id) ?? asBuiltin(nativeRequire(id));
      builtins.set(id, builtin);
      return builtin;
    },
    import: async (id) => {
      nativeImport ??= compileImport();
      imported.set(id, await nativeImport(isAbsolute(id) ? pathToFileURL(id).href : id));
    },
    imported: (id) => imported.get(id),
  };
};
