import { SourceMap, type SourceMapPayload, type SourceMapping } from "node:module";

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
