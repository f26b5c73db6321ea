/** One instance of a module in a space, and its links to others. */
import { types } from "node:util";
import type { Location } from "../../domain/diagnostics/diagnostic.js";
import type { Unit } from "./compile/compiler.js";
import type { StaticImport } from "./compile/program.js";
import { needsCompiler } from "./compile/transform.js";
import { Namespace } from "./namespace.js";
import type { Importer, Origin, Target } from "./resolve/resolver.js";

export interface Module extends Importer {
  readonly origin: Origin;
  readonly query: string;
  readonly namespace: Namespace;
  /** The `module` that its code sees. `exports` is what `require` gives. */
  readonly handle: { exports: unknown; loaded?: boolean };
  /** How it is run. `given` is one that the loader makes up, or has from Node already. */
  format: "source" | "json" | "native-cjs" | "native-esm" | "given";
  state: "new" | "linked" | "running" | "done" | "failed";
  error?: unknown;
  unit?: Unit;
  /** The namespace of CommonJS as TypeScript files see it. */
  unwrapped?: Namespace;
  edges?: ReadonlyArray<Edge>;
  /** Runs the linked file. */
  body?: () => unknown;
  /** While top-level `await` is under way. It never rejects. */
  settling?: Promise<void>;
}

export interface Edge {
  readonly statement: StaticImport;
  readonly target: Target;
  readonly module: Module;
  /** What a named import is read through, if some of its names may turn out to be missing from the SDK. */
  view?: object;
}

export const placeOf = ({ file }: Module, { line, column }: StaticImport): Location => ({ file, line, column });

export const fail = (module: Module, error: unknown): unknown => {
  module.state = "failed";
  module.error = error;
  return error;
};

/** The SDK subpaths whose names a module passes on with `export *`, at any depth. */
export const sdkStarsOf = (module: Module, seen = new Set<Module>()): Array<Target> => {
  if (seen.has(module)) return [];
  seen.add(module);
  return (module.edges ?? [])
    .filter(({ statement }) => statement.form === "star")
    .flatMap((edge) => (edge.target.sdk ? [edge.target] : sdkStarsOf(edge.module, seen)));
};

export const formatOf = (target: Target): Module["format"] => {
  if (target.kind === "native") return target.esm ? "native-esm" : "native-cjs";
  if (target.kind === "source") return target.id.endsWith(".json") ? "json" : "source";
  return "given";
};

/**
 * The default export of CommonJS is all of `module.exports`, as in Node. But a plugin's TypeScript gets
 * `exports.default` where `__esModule` is set, as it does in OpenClaw.
 */
export const namespaceFor = (importer: Importer, module: Module): object => {
  const isCommonJs = module.format === "native-cjs" || module.unit?.esm === false;
  if (!isCommonJs || importer.origin === "sdk" || !needsCompiler(importer.file)) return module.namespace.object;
  if (!module.unwrapped) {
    module.unwrapped = new Namespace();
    module.unwrapped.define("default", () => {
      const exports = Object(module.handle.exports);
      return exports.__esModule && "default" in exports ? exports.default : module.handle.exports;
    });
    module.unwrapped.include(module.namespace, true);
  }
  return module.unwrapped.object;
};

/** Marks a module as run, and gives CommonJS its names, which are only now known. */
export const finish = (module: Module): void => {
  const { handle, namespace, unit } = module;
  if (!unit?.esm) {
    const isNativeEsm = module.format !== "source" && types.isModuleNamespaceObject(handle.exports);
    if (!isNativeEsm) namespace.define("default", () => handle.exports);
    namespace.mirror(handle.exports);
  }
  handle.loaded = true;
  module.state = "done";
};
