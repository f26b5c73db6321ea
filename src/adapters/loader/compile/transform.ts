import { extname } from "node:path";
import type { Loader, TransformFailure, TransformOptions, TransformResult } from "esbuild";
import { syntaxError } from "../errors.js";
import type { Esbuild } from "./esbuild.js";
import { importFunction, type Program } from "./program.js";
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

/** Yields each call to esbuild, so that the same steps serve `import` and `require`. */
type Steps<A> = Generator<readonly [source: string, options: TransformOptions], A, TransformResult>;

/**
 * Sends each `import()` to the space. The same text can be a method's name or part of a string, so esbuild is asked
 * which is which: each candidate is given a name of its own, and `define` replaces only those that are variables.
 * esbuild's own lowering will not do, since it skips a call with options and evaluates the specifier late.
 */
function* redirectImports(result: TransformResult): Steps<TransformResult> {
  const candidates = /\bimport(?=\()/g;
  const define: Record<string, string> = {};
  const probe = result.code.replace(candidates, (_, offset) => {
    define[`__chela_maybe${offset}`] = `__chela_call${offset}`;
    return `__chela_maybe${offset}`;
  });
  if (probe === result.code) return result;
  const { code } = yield [probe, { define, logLevel: "silent" }];
  const calls = new Set(Array.from(code.matchAll(/__chela_call(\d+)/g), ([, offset]) => Number(offset)));
  return { ...result, code: result.code.replace(candidates, (word, at) => (calls.has(at) ? importFunction : word)) };
}

function* steps(file: string, source: string): Steps<Program> {
  try {
    return fromCommonJs(yield* redirectImports(yield [source, options(file, "cjs")]), isStrict(file));
  } catch (failure) {
    if (!hasTopLevelAwait(failure)) throw explain(failure, file);
  }
  try {
    return fromModule(yield* redirectImports(yield [source, options(file, "esm")]));
  } catch (failure) {
    throw explain(failure, file);
  }
}

export const transform = async (esbuild: Esbuild, file: string, source: string): Promise<Program> => {
  const run = steps(file, source);
  let step = run.next();
  while (!step.done) {
    step = await esbuild.transform(...step.value).then(
      (result) => run.next(result),
      (failure) => run.throw(failure),
    );
  }
  return step.value;
};

export const transformSync = (esbuild: Esbuild, file: string, source: string): Program => {
  const run = steps(file, source);
  let step = run.next();
  while (!step.done) {
    try {
      step = run.next(esbuild.transformSync(...step.value));
    } catch (failure) {
      step = run.throw(failure);
    }
  }
  return step.value;
};
