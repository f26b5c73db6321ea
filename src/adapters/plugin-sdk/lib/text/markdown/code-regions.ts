import { codeBlocksIn, codeIn, type Region, regionAt } from "../../../../../domain/messaging/code-regions.js";

export type CodeRegion = Region;

export const findCodeRegions = (text: string): Array<CodeRegion & { block: boolean }> => {
  const blocks = codeBlocksIn(text);
  return codeIn(text).map((region) => ({ ...region, block: regionAt(blocks, region.start) !== undefined }));
};

/** The regions may be in any order. */
export const isInsideCode = (at: number, regions: ReadonlyArray<CodeRegion>): boolean =>
  regions.some(({ start, end }) => start <= at && at < end);
