import { extname } from "node:path";
import type { Loader, TransformFailure, TransformOptions } from "esbuild";
import { syntaxError } from "../errors.js";
import type { Esbuild } from "./esbuild.js";
import type { Program } from "./program.js";
import { fromCommonJs, fromModule, outputOptions } from "./rewrite.js";

const loaders: Partial<Record<string, Loader>> = {
  ".ts": "ts",
  ".mts": "ts",
  ".cts": "ts",
  ".tsx": "tsx",
  ".jsx": "jsx",
};

/** Whether Node could not run this file as it is. */
export const needsCompiler = (file: string): boolean => extname(file) in loaders;

const isStrict = (file: string) => needsCompiler(file) || file.endsWith(".mjs");

const options = (file: string, format: "cjs" | "esm"): TransformOptions => ({
  ...outputOptions,
  format,
  loader: loaders[extname(file)] ?? "js",
  target: "node20",
  logLevel: "silent",
  tsconfigRaw: { compilerOptions: { experimentalDecorators: true } },
});

const messagesOf = (failure: unknown) => (failure as Partial<TransformFailure>).errors ?? [];

const hasTopLevelAwait = (failure: unknown) =>
  messagesOf(failure).some(({ text }) => text.startsWith("Top-level await"));

const explain = (failure: unknown, file: string): unknown => {
  const [first] = messagesOf(failure);
  if (!first?.location) return failure;
  const { line, column, lineText } = first.location;
  // esbuild counts columns in bytes.
  return syntaxError(first.text, { file, line, column: Buffer.from(lineText).toString("utf8", 0, column).length + 1 });
};

export const transform = async (esbuild: Esbuild, file: string, source: string): Promise<Program> => {
  try {
    try {
      return fromCommonJs(await esbuild.transform(source, options(file, "cjs")), isStrict(file));
    } catch (failure) {
      if (!hasTopLevelAwait(failure)) throw failure;
      return fromModule(await esbuild.transform(source, options(file, "esm")));
    }
  } catch (failure) {
    throw explain(failure, file);
  }
};

export const transformSync = (esbuild: Esbuild, file: string, source: string): Program => {
  try {
    try {
      return fromCommonJs(esbuild.transformSync(source, options(file, "cjs")), isStrict(file));
    } catch (failure) {
      if (!hasTopLevelAwait(failure)) throw failure;
      return fromModule(esbuild.transformSync(source, options(file, "esm")));
    }
  } catch (failure) {
    throw explain(failure, file);
  }
};
