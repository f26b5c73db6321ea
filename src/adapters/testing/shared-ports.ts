/** What all the test hosts of a process share, since it is slow to make and holds no plugin's state. */
import { readFileSync } from "node:fs";
import * as Context from "effect/Context";
import * as Layer from "effect/Layer";
import { ModuleLoader } from "../../services/ports/module-loader.js";
import { Schemas } from "../../services/ports/schemas.js";
import { noCache } from "../loader/compile/cache.js";
import { type Compiler, makeCompiler, type Unit } from "../loader/compile/compiler.js";
import { makeEsbuild } from "../loader/compile/esbuild.js";
import { makeModuleLoader } from "../loader/layer.js";
import * as jsonSchema from "../schema/json-schema.js";
import { makeSchemas } from "../schema/layer.js";
import { evaluateForRunners } from "./runners/scripts.js";

/** Compiles a file again only when its bytes have changed. */
const byContent = (compiler: Compiler): Compiler => {
  const known = new Map<string, { readonly bytes: Buffer; readonly unit: Unit }>();
  const lookUp = <A>(file: string, onMiss: (keep: (unit: Unit) => Unit) => A): Unit | A => {
    const bytes = readFileSync(file);
    const last = known.get(file);
    if (last?.bytes.equals(bytes)) return last.unit;
    return onMiss((unit) => {
      known.set(file, { bytes, unit });
      return unit;
    });
  };
  return {
    compile: (file) => lookUp(file, async (keep) => keep(await compiler.compile(file))),
    compileSync: (file) => lookUp(file, (keep) => keep(compiler.compileSync(file))),
  };
};

export const sharedPorts: Layer.Layer<ModuleLoader | Schemas> = Layer.succeedContext(
  Context.make(
    ModuleLoader,
    makeModuleLoader(byContent(makeCompiler(noCache, makeEsbuild(), evaluateForRunners))),
  ).pipe(
    // A call that waited for an import could start only after the clock had been moved.
    Context.add(
      Schemas,
      makeSchemas(async () => jsonSchema),
    ),
  ),
);
