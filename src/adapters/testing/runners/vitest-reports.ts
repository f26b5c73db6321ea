/**
 * Vitest reads coverage and stacks against Vite's transform of a file. For the files that Chela's loader ran, it is given
 * the loader's code and map. This runs in vitest's main process.
 */
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { noCache } from "../../loader/compile/cache.js";
import { type Compiler, evaluateAsFile, makeCompiler, type Script } from "../../loader/compile/compiler.js";
import { makeEsbuild } from "../../loader/compile/esbuild.js";
import type { Position } from "../../loader/compile/positions.js";
import { fileBehind } from "./scripts.js";
import { originsOf, segmentsOf, sourceMapOf } from "./source-map.js";

interface Provider {
  convertCoverage?(coverage: { result: Array<{ url: string }> }, ...rest: unknown[]): Promise<unknown>;
  getSources?(url: string, ...rest: unknown[]): Promise<unknown>;
}

export interface VitestContext {
  readonly vitest: { initCoverageProvider?(): Promise<Provider | null | undefined> };
  readonly project: { readonly config: { onStackTrace?(error: unknown, frame: Position & { file: string }): unknown } };
}

const esbuild = makeEsbuild();

/** It runs nothing, and a file gives the same code as it did in the test's process. */
const compilerFor = (take: (script: Script) => void): Compiler =>
  makeCompiler(noCache, esbuild, (file, script) => {
    take(script);
    return evaluateAsFile(file, script);
  });

const sourcesOf = async (file: string): Promise<object> => {
  let script!: Script;
  await compilerFor((made) => (script = made)).compile(file);
  // It is parsed as a module, which cannot return. No offset may move.
  const code = script.code.replace("return", "void  ");
  const map = sourceMapOf(file, segmentsOf(script));
  const forVitest3 = { source: code, originalSource: map.sourcesContent[0], sourceMap: { sourcemap: map } };
  return { code, map, ...forVitest3 };
};

/** The provider drops a query before it asks whether a file is included. */
const LOADED = "?chela";

const teach = (provider: Provider): void => {
  const { convertCoverage, getSources } = provider;
  if (!convertCoverage || !getSources) return;
  provider.convertCoverage = (coverage, ...rest) => {
    const result = coverage.result.flatMap((script) => {
      const url = fileBehind(script.url);
      if (!url) return [script];
      // A test may have made the plugin, and removed it since.
      return existsSync(fileURLToPath(url)) ? [{ ...script, url: url + LOADED }] : [];
    });
    return convertCoverage.call(provider, { ...coverage, result }, ...rest);
  };
  provider.getSources = (url, ...rest) =>
    url.endsWith(LOADED) ? sourcesOf(fileURLToPath(url)) : getSources.call(provider, url, ...rest);
};

/** No public hook allows this, so three methods are wrapped. A vitest without them counts the files as not run. */
export const coverLoadedFiles = (vitest: VitestContext["vitest"]): void => {
  const { initCoverageProvider } = vitest;
  if (!initCoverageProvider) return;
  vitest.initCoverageProvider = async () => {
    const provider = await initCoverageProvider.call(vitest);
    if (provider) teach(provider);
    return provider;
  };
};

/** For an error that reaches vitest without passing through the host, which maps those that it reports itself. */
export const mapLoadedFrames = (config: VitestContext["project"]["config"]): void => {
  const { onStackTrace } = config;
  config.onStackTrace = (error, frame) => {
    const file = fileBehind(frame.file);
    try {
      if (file) compilerFor((script) => Object.assign(frame, { file }, originsOf(script)(frame))).compileSync(file);
    } catch {
      // The file has been removed or broken since, and the report must still be printed.
    }
    return onStackTrace?.(error, frame);
  };
};
