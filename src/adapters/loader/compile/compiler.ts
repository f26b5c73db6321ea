import { readFileSync } from "node:fs";
import { compileFunction } from "node:vm";
import { syntaxError } from "../errors.js";
import type { Cache, CacheEntry } from "./cache.js";
import type { Esbuild } from "./esbuild.js";
import { positionMapper } from "./positions.js";
import { type Program, type Shape, type Wrapper, wrap } from "./program.js";
import { needsCompiler, transform, transformSync } from "./transform.js";

/** A file that is ready to run. It holds no state, so any number of spaces can run it. */
export interface Unit extends Shape {
  readonly wrapper: Wrapper;
  /** What stacks call the code, if not by the file's own path. */
  readonly alias?: string;
  /** Fetches the source maps. They are unknown if the cache has been emptied since. */
  readonly mappings: () => Program["mappings"] | undefined;
}

export interface Compiler {
  /** Gives a promise only when esbuild is needed. */
  readonly compile: (file: string) => Unit | Promise<Unit>;
  readonly compileSync: (file: string) => Unit;
}

/** A file's code as V8 gets it. */
export interface Script extends Pick<Program, "code">, Pick<Unit, "mappings"> {
  /** Whether it is the file's own text, one line down. It then has no mappings. */
  readonly verbatim: boolean;
}

export type Evaluate = (file: string, script: Script) => Omit<Unit, keyof Shape>;

export const evaluateAsFile: Evaluate = (filename, { code, mappings, verbatim }) => ({
  mappings,
  wrapper: compileFunction(code, [], { filename, lineOffset: verbatim ? -1 : 0 })(),
});

const decode = (bytes: Buffer) => new TextDecoder().decode(bytes).replace(/^#!/, "//");

const toUnit = (
  evaluate: Evaluate,
  file: string,
  { shape, code }: Omit<Program, "mappings">,
  mappings: Unit["mappings"],
): Unit => {
  try {
    return { ...shape, ...evaluate(file, { code, mappings, verbatim: false }) };
  } catch (error) {
    // Such as a bad regular expression, which esbuild lets through. Node starts the stack with `file:line`.
    const { message, stack = "" } = error as SyntaxError;
    const line = Number(/^.*:(\d+)\n/.exec(stack)?.[1]);
    const known = mappings();
    throw syntaxError(message, { file, ...(known && line ? positionMapper(known)({ line, column: 1 }) : {}) });
  }
};

const held = (mappings: Program["mappings"]) => () => mappings;
const noMappings = held([]);

/** CommonJS that has no `import()` runs as it is. */
const asPlainScript = (evaluate: Evaluate, file: string, bytes: Buffer): Unit | undefined => {
  if (needsCompiler(file) || file.endsWith(".mjs") || bytes.includes("import")) return undefined;
  const source = decode(bytes);
  if (/\bexport\b/.test(source)) return undefined;
  try {
    const script = { code: wrap("script", "", source), mappings: noMappings, verbatim: true };
    return { body: "script", esm: false, imports: [], ...evaluate(file, script) };
  } catch {
    // It has top-level `await`, or a mistake that esbuild describes better.
    return undefined;
  }
};

export const makeCompiler = (cache: Cache, esbuild: Esbuild, evaluate: Evaluate = evaluateAsFile): Compiler => {
  const store = (file: string, entry: CacheEntry, program: Program): Unit =>
    toUnit(evaluate, file, program, entry.write(program) ? entry.readMappings : held(program.mappings));
  const lookUp = <A>(file: string, onMiss: (source: string, entry: CacheEntry) => A): Unit | A => {
    const bytes = readFileSync(file);
    const plain = asPlainScript(evaluate, file, bytes);
    if (plain) return plain;
    const entry = cache(file, bytes);
    const cached = entry.read();
    return cached ? toUnit(evaluate, file, cached, entry.readMappings) : onMiss(decode(bytes), entry);
  };
  return {
    compile: (file) =>
      lookUp(file, async (source, entry) => store(file, entry, await transform(esbuild, file, source))),
    compileSync: (file) => lookUp(file, (source, entry) => store(file, entry, transformSync(esbuild, file, source))),
  };
};

/** Compiles each file once, however many ask for it at a time. Later changes to a file are not seen. */
export const remembering = (compiler: Compiler): Compiler => {
  const units = new Map<string, Unit>();
  const pending = new Map<string, Promise<Unit>>();
  const keep = (file: string, unit: Unit) => {
    units.set(file, unit);
    return unit;
  };
  return {
    compileSync: (file) => units.get(file) ?? keep(file, compiler.compileSync(file)),
    compile: (file) => {
      const known = units.get(file) ?? pending.get(file);
      if (known) return known;
      const result = compiler.compile(file);
      if (!(result instanceof Promise)) return keep(file, result);
      const promise = result.then((unit) => units.get(file) ?? keep(file, unit)).finally(() => pending.delete(file));
      pending.set(file, promise);
      return promise;
    },
  };
};
