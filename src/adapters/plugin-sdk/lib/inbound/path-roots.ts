import { normalizeInboundPathRoots } from "../media/inbound-paths.js";

export const mergeInboundPathRoots = (...lists: Array<ReadonlyArray<string> | undefined>): string[] =>
  normalizeInboundPathRoots(lists.flatMap((roots) => roots ?? []));
