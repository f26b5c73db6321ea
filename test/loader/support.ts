import { join } from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import { onTestFinished } from "vitest";
import { moduleLoaderLayer } from "../../src/adapters/loader/layer.js";
import { ModuleLoader } from "../../src/services/ports/module-loader.js";
import { scratch } from "../support/scratch.js";

/** A loader that is closed when the test ends. */
export const makeLoader = (cacheDir?: string) => {
  const scope = Effect.runSync(Scope.make());
  const close = () => Effect.runPromise(Scope.close(scope, Exit.void));
  onTestFinished(close);
  const context = Effect.runSync(Layer.buildWithScope(moduleLoaderLayer({ cacheDir }), scope));
  const service = Context.get(context, ModuleLoader);

  const open = (dir: string, pluginId = "demo") => {
    const seen = { missing: [] as any[], missed: [] as string[], removed: [] as any[] };
    const runtime = { state: { resolveStateDir: () => dir } };
    const host: any = { pluginId, runtime, env: {}, stores: new Map() };
    const observer = {
      missingImport: (name, location) => seen.missing.push({ name, ...location }),
      missedLookup: (name) => seen.missed.push(name),
      removedImport: (name, location) => seen.removed.push({ name, ...location }),
    };
    const space = Effect.runSync(Scope.extend(service.open({ rootDir: dir, host, observer }), scope));
    const outcome = (file) => Effect.runPromise(Effect.either(space.load(join(dir, file))));
    return {
      ...space,
      dir,
      host,
      seen,
      outcome,
      load: async (file = "index.ts"): Promise<any> => Either.getOrThrowWith(await outcome(file), (error) => error),
      failure: async (file = "index.ts"): Promise<any> => Either.getOrThrow(Either.flip(await outcome(file))),
    };
  };
  return { service, open, close };
};

/** A space over a new folder that holds `files`. */
export const plugin = (files: Record<string, unknown>) => makeLoader().open(scratch(files));

/** The files of an installed package. */
export const installed = (name: string, manifest: object, files: Record<string, unknown>, under = "") =>
  Object.fromEntries(
    Object.entries({ "package.json": { name, ...manifest }, ...files }).map(([file, content]) => [
      join(under, "node_modules", name, file),
      content,
    ]),
  );
