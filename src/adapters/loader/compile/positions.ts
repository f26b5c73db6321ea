import { SourceMap, type SourceMapPayload, type SourceMapping } from "node:module";
import { compileFunction } from "node:vm";

/** Lines and columns count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** Follows a position back through the `mappings` of source maps, the last transform first. */
export const positionMapper = (mappings: ReadonlyArray<string>): ((position: Position) => Position | undefined) => {
  const maps = mappings.map(
    (each) => new SourceMap({ version: 3, sources: [""], names: [], mappings: each } as unknown as SourceMapPayload),
  );
  return (position) => {
    let { line, column } = position;
    for (const map of maps) {
      const entry: Partial<SourceMapping> = map.findEntry(line - 1, column - 1);
      if (entry.originalLine === undefined || entry.originalColumn === undefined) return undefined;
      line = entry.originalLine + 1;
      column = entry.originalColumn + 1;
    }
    return { line, column };
  };
};

/** How many lines too far down a stack puts compiled code. Bun counts a line of its own, and takes no negative offset. */
const lineSkew = (lineOffset: number): number => {
  const stack: unknown = compileFunction("\nreturn new Error().stack", [], { filename: "probe", lineOffset })();
  const line = /probe:(\d+)/.exec(String(stack))?.[1];
  return line ? Number(line) - 2 - lineOffset : 0;
};

/** As `positionMapper`, for the positions in a stack. Code with no maps is a file's own text, compiled one line up. */
export const frameMapper: typeof positionMapper = (mappings) => {
  const [original, skew] = [positionMapper(mappings), lineSkew(mappings.length === 0 ? -1 : 0)];
  return ({ line, column }) => original({ line: line - skew, column });
};
