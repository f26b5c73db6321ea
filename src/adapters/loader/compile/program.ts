import type { Position } from "./positions.js";

/** An `import` or `export ... from` statement that is left once types are gone. */
export interface StaticImport extends Position {
  readonly specifier: string;
  /** `named` covers default and bare imports too; `star` is `export *`. */
  readonly form: "named" | "namespace" | "star";
  /** The exports that a `named` import takes. */
  readonly names: ReadonlyArray<string>;
}

export interface Shape {
  /**
   * - `script`: a plain function.
   * - `module`: a generator. Its first step binds imports and exports, and its second runs the file. So, as in an ES
   *   module, a function declaration can be called across a cycle before its file has run.
   * - `async`: the same as an async generator, for top-level `await`.
   */
  readonly body: "script" | "module" | "async";
  /** Whether it exports with `export`, and not through `module.exports`. */
  readonly esm: boolean;
  readonly imports: ReadonlyArray<StaticImport>;
}

/** A transformed file. Nothing in it depends on the file's path. */
export interface Program {
  readonly shape: Shape;
  /** The body of a function that returns the `Wrapper`. Its first line is the loader's own. */
  readonly code: string;
  /** For `positionMapper`. Each `;` ends a line, so a leading one allows for the loader's. */
  readonly mappings: ReadonlyArray<string>;
}

/** What transformed code knows as `__chela`. */
export interface Bridge {
  /** The object through which the static import at this index is read. */
  readonly link: (index: number) => object;
  readonly export: (getters: Record<string, () => unknown>) => void;
  readonly meta: object;
}

/** Takes the place of `import` in `import()`. It has the same length, so that no column moves. */
export const importFunction = "$load$";

/** Makes an instance of the file: the function that runs a `script`, or else the generator. */
export type Wrapper = (
  this: unknown,
  exports: unknown,
  require: unknown,
  module: unknown,
  filename: string,
  dirname: string,
  bridge: Bridge,
  dynamicImport: (specifier: unknown) => Promise<unknown>,
) => (() => void) | Iterator<void> | AsyncIterator<void>;

const parameters = `exports, require, module, __filename, __dirname, __chela, ${importFunction}`;

/**
 * The file is nested, in a function or a block, so that it may declare its own `require` or `__dirname`. The brackets
 * round each function make V8 compile it at once, and not parse it twice.
 */
export const wrap = (body: Shape["body"], prologue: string, text: string): string => {
  if (body === "script")
    return `return (function (${parameters}) { return (function () {${prologue}\n${text}\n}).bind(this) })`;
  const keyword = body === "async" ? "async function*" : "function*";
  return `return (${keyword} (${parameters}) { "use strict"; {${prologue}yield;\n${text}\n} })`;
};
