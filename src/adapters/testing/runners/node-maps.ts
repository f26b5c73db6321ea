/** Compiles a script so that Node knows its source map, for `--enable-source-maps`, `node:test`'s coverage and c8. */
import { readFileSync } from "node:fs";
import Module from "node:module";
import type { Script } from "../../loader/compile/compiler.js";
import type { Wrapper } from "../../loader/compile/program.js";
import { type Lines, linesOf, segmentsOf, sourceMapOf } from "./source-map.js";

interface Mapped {
  readonly code: string;
  readonly lines: Lines;
}

/** Adds what the readers of V8's ranges need, since each takes the nearest segment for a place that has none. */
const forRanges = (file: string, script: Script): Mapped => {
  const source = linesOf(readFileSync(file, "utf8").replace(/\r?\n$/, ""));
  // The script's ends stand for the file's, or comments and types there count as not run. At column 0, c8 would take
  // the first segment for all the functions of the loader's own line.
  const start = [{ column: 1, from: { line: 1, column: 1 } }, { column: 2 }];
  const end = [{ column: 0, from: { line: source.length, column: source.at(-1)?.length || 1 } }];
  const own: Lines = [start, ...segmentsOf(script).slice(1, -1), end];
  const lines = linesOf(script.code).map(({ length }, index) => {
    const segments = [...(own[index] ?? [])];
    // Else c8 looks ahead from esbuild's helpers, and counts them as the author's.
    if (!segments.at(-1)?.from) segments.push({ column: length });
    // Node looks for a range that starts a line past the end of the line before.
    const next = own[index + 1]?.[0];
    if (next?.column === 0) segments.push({ column: length + 1, from: next.from });
    return segments;
  });
  return { code: script.code, lines };
};

/**
 * Node 20's coverage report slips by a character at each line feed of mapped code. A carriage return means the same to
 * JavaScript, in template literals too, and to that report it ends no line. So the first line maps all of the code by
 * offset, and the others are left for stacks.
 */
const withoutLineFeeds = ({ code, lines }: Mapped): Mapped => {
  const texts = linesOf(code);
  let offset = 0;
  const byOffset = texts.flatMap((text, index) => {
    const start = offset;
    offset += text.length + 1;
    return (lines[index] ?? []).map(({ column, from }) => ({ column: start + column, from }));
  });
  return { code: code.replace(/\r?\n/g, "\r"), lines: [byOffset, ...lines.slice(1)] };
};

/** Node keeps a source map only as long as its module. */
const modules = new WeakMap<Wrapper, Module>();

/** Node takes note of a source map only in code that its own loaders compile. */
export const compileWithMap = (file: string, alias: string, script: Script): Wrapper => {
  const mapped = forRanges(file, script);
  const slips = process.env.NODE_V8_COVERAGE && process.versions.node.startsWith("20.");
  const { code, lines } = slips ? withoutLineFeeds(mapped) : mapped;
  const map = Buffer.from(JSON.stringify(sourceMapOf(file, lines))).toString("base64");
  const module = new Module(alias) as Module & { _compile(code: string, file: string): Wrapper };
  const wrapper = module._compile(`${code} //# sourceMappingURL=data:application/json;base64,${map}`, alias);
  modules.set(wrapper, module);
  return wrapper;
};
