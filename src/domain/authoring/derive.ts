/** What a tool plugin's entry settles of its manifest, and the least edits that bring a file into line. */
import type { Edit } from "../config/config-changes.js";
import { childrenOf, getIn, isRecord, type Path, sameData } from "../data.js";

/** `defineToolPlugin`'s static metadata, as plain JSON. */
export interface ToolMetadata {
  readonly id: string;
  readonly name: string;
  readonly description: string;
  readonly activation: unknown;
  readonly configSchema: unknown;
  readonly tools: ReadonlyArray<{ readonly name: string; readonly optional?: boolean }>;
}

const recordIn = (value: unknown, ...path: Path): Record<string, unknown> => [getIn(value, path)].find(isRecord) ?? {};

/** The author's keys stay, in `contracts` and in each remaining tool's `toolMetadata` too. A key to be removed is `undefined`. */
export const deriveManifest = (
  written: unknown,
  { id, name, description, activation, configSchema, tools }: ToolMetadata,
  version: unknown,
): Record<string, unknown> => {
  const perTool = tools.flatMap((tool) => {
    const { optional: _, ...own } = recordIn(written, "toolMetadata", tool.name);
    const entry = tool.optional ? { ...own, optional: true } : own;
    return Object.keys(entry).length > 0 ? [[tool.name, entry] as const] : [];
  });
  return {
    ...recordIn(written),
    id,
    name,
    description,
    version,
    activation,
    contracts: { ...recordIn(written, "contracts"), tools: tools.map((tool) => tool.name) },
    toolMetadata: perTool.length > 0 ? Object.fromEntries(perTool) : undefined,
    configSchema,
  };
};

/** Elements that stay in order are left where they are written, with their comments. */
const listEdits = (before: ReadonlyArray<unknown>, after: ReadonlyArray<unknown>, at: Path): Edit[] => {
  const list = [...before];
  const edits: Edit[] = [];
  const removeAt = (index: number): void => {
    edits.push({ op: "remove", path: [...at, index] });
    list.splice(index, 1);
  };
  after.forEach((value, index) => {
    const isWanted = (item: unknown): boolean => after.slice(index).some((other) => sameData(item, other));
    while (index < list.length && !isWanted(list[index])) removeAt(index);
    if (sameData(list[index], value)) return;
    edits.push({ op: "insert", path: [...at, index], value });
    list.splice(index, 0, value);
  });
  while (list.length > after.length) removeAt(after.length);
  return edits;
};

/** Edits that turn `before` into `after` when they are applied in order. The order of keys does not count. */
export const editsBetween = (before: unknown, after: unknown, at: Path = []): ReadonlyArray<Edit> => {
  if (isRecord(before) && isRecord(after)) {
    // New keys come first, so that an object is never empty on the way and keeps its layout.
    const keys = new Set([...childrenOf(after), ...childrenOf(before)].map(([key]) => key));
    return [...keys].flatMap((key) => editsBetween(getIn(before, [key]), getIn(after, [key]), [...at, key]));
  }
  if (Array.isArray(before) && Array.isArray(after)) return listEdits(before, after, at);
  if (before === after) return [];
  return [after === undefined ? { op: "remove", path: at } : { op: "set", path: at, value: after }];
};
