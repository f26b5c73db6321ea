/**
 * How the kit hands an author's files to V8. A test may also import them, and runners tell scripts apart by name alone:
 * under the file's own name, the loader's code would be read with the runner's source map, in stacks and in coverage.
 */
import { extname, sep } from "node:path";
import { compileFunction } from "node:vm";
import { type Evaluate, evaluateAsFile } from "../../loader/compile/compiler.js";
import { sdkDir } from "../../loader/installation.js";
import { compileWithMap } from "./node-maps.js";
import { encode, segmentsOf } from "./source-map.js";

/** It is beside the file and ends as the file does, so that a coverage tool's globs take both. */
export const aliasOf = (file: string): string => `${file}.chela${extname(file)}`;

/** The path or URL that an alias stands for. */
export const fileBehind = (alias: string): string | undefined => /^(.*(\.\w+))\.chela\2$/.exec(alias)?.[1];

/** The code that runs is the same with coverage and without. */
export const evaluateForRunners: Evaluate = (file, script) => {
  if (file.startsWith(sdkDir) || file.includes(`${sep}node_modules${sep}`)) return evaluateAsFile(file, script);
  const alias = aliasOf(file);
  return {
    alias,
    mappings: script.verbatim ? () => [encode(segmentsOf(script))] : script.mappings,
    wrapper:
      process.env.NODE_V8_COVERAGE || process.sourceMapsEnabled
        ? compileWithMap(file, alias, script)
        : compileFunction(script.code, [], { filename: alias })(),
  };
};
