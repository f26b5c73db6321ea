import { join } from "node:path";
import { runInNewContext } from "node:vm";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { ModuleLoader, type ModuleSpace } from "../../services/ports/module-loader.js";
import { enterHost } from "../plugin-sdk/lib/host.js";
import { diskCache, noCache } from "./compile/cache.js";
import { type Compiler, makeCompiler, remembering } from "./compile/compiler.js";
import { makeEsbuild } from "./compile/esbuild.js";
import { makeCurrentRun } from "./current-run.js";
import { sdkDir } from "./installation.js";
import { makeNatives } from "./native.js";
import { Registry, type RegistryOptions } from "./registry.js";
import { makeResolvers } from "./resolve/resolver.js";
import { makeSdkGaps } from "./sdk/gaps.js";
import { Tracer } from "./tracer.js";

const CHANNEL_RUNTIME = "./lib/channel-runtime/runtime.js";

const IN_SDK = { file: join(sdkDir, "index.js"), origin: "sdk" } as const;

type ChannelParts = ReturnType<ModuleSpace["channelRuntime"]>;

/**
 * Closing lets go of the registry without emptying it. Plugin code that is still running holds it too, and so goes on
 * seeing one instance of each module; once that code is gone, all of it is garbage.
 */
const closable = (registry: Registry | undefined, tracer: Tracer, files: RegistryOptions["files"], code: Compiler) => {
  const space: ModuleSpace = {
    code,
    load: (file) =>
      Effect.tryPromise({
        try: () => registry?.load(file) ?? Promise.reject(new Error(`Cannot load ${file}: its plugin was unloaded.`)),
        catch: (thrown) => thrown,
      }).pipe(Effect.map(({ exports }) => exports)),
    prepare: (specifiers, file) =>
      Effect.promise(() => Promise.all(specifiers.map((specifier) => registry?.prepare(specifier, { file })))),
    prepareChannelRuntime: Effect.promise(async () => registry?.prepare(CHANNEL_RUNTIME, IN_SDK)),
    channelRuntime: () => registry?.require(CHANNEL_RUNTIME, IN_SDK) as ChannelParts | undefined,
    sdk: (subpath) => registry?.require(`./${subpath}.js`, IN_SDK) as Record<string, unknown> | undefined,
    trace: (thrown) => tracer.trace(thrown),
    files: () => [...files],
  };
  const close = Effect.sync(() => {
    registry = undefined;
  });
  return { space, close };
};

/** Loads plugins from the file system. It holds nothing of a host's, so several may share one. */
export const makeModuleLoader = (compiler: Compiler): ModuleLoader["Type"] => {
  const sdkCompiler = remembering(compiler);
  const resolverFor = makeResolvers();
  const natives = makeNatives();

  return {
    enter: enterHost,
    ...makeCurrentRun(),
    bounded: (timeout, run) => runInNewContext("run()", { run }, { timeout }),
    open: ({ rootDir, host, observer, code }) =>
      Effect.acquireRelease(
        Effect.sync(() => {
          const tracer = new Tracer();
          const files = new Set<string>();
          const own = (code as Compiler | undefined) ?? remembering(compiler);
          const registry = new Registry({
            host,
            resolver: resolverFor(rootDir),
            compilers: { plugin: own, dependency: own, sdk: sdkCompiler },
            natives,
            gaps: makeSdkGaps(host.pluginId, observer),
            tracer,
            files,
          });
          return closable(registry, tracer, files, own);
        }),
        ({ close }) => close,
      ).pipe(Effect.map(({ space }) => space)),
  };
};

/** Transformed code is kept in `cacheDir`, if there is one. */
export const moduleLoaderLayer = ({ cacheDir }: { readonly cacheDir: string | undefined }): Layer.Layer<ModuleLoader> =>
  Layer.scoped(
    ModuleLoader,
    Effect.map(
      Effect.acquireRelease(Effect.sync(makeEsbuild), ({ release }) => Effect.sync(release)),
      (esbuild) => makeModuleLoader(makeCompiler(cacheDir === undefined ? noCache : diskCache(cacheDir), esbuild)),
    ),
  );
