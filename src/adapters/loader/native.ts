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
  /** An ES module that `import` has finished with. Its names are fixed, so all spaces can have one namespace of it. */
  readonly imported: (id: string) => Builtin | undefined;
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
  const imported = new Map<string, Builtin>();
  let nativeImport: ReturnType<typeof compileImport> | undefined;
  return {
    builtin: (id) => {
      const builtin = builtins.get(id) ?? asBuiltin(nativeRequire(id));
      builtins.set(id, builtin);
      return builtin;
    },
    import: async (id) => {
      nativeImport ??= compileImport();
      const exports = await nativeImport(isAbsolute(id) ? pathToFileURL(id).href : id);
      const namespace = new Namespace();
      namespace.mirror(exports);
      imported.set(id, { exports, namespace });
    },
    imported: (id) => imported.get(id),
  };
};
