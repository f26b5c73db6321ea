import type { MemoryCitationsMode } from "../contract/memory.js";
import { getIn } from "../data.js";

/** What one plugin adds to the memory section of a prompt. */
export interface Contribution {
  readonly pluginId: string;
  readonly lines: ReadonlyArray<string>;
}

/** A frozen copy, so that nothing the plugin does later changes a prompt. What is not text is left out. */
export const contributionOf = (pluginId: string, given: unknown): Contribution => ({
  pluginId,
  lines: Object.freeze(Array.isArray(given) ? given.filter((line) => typeof line === "string") : []),
});

export const byPluginId = <A extends { readonly pluginId: string }>(list: ReadonlyArray<A>): A[] =>
  list.toSorted((a, b) => Number(a.pluginId > b.pluginId) - Number(a.pluginId < b.pluginId));

/** The slot holder's lines, then the others' by plugin id, so that load order changes no prompt. */
export const sectionLines = (holder: ReadonlyArray<Contribution>, others: ReadonlyArray<Contribution>): string[] =>
  [...holder, ...byPluginId(others)].flatMap(({ lines }) => lines);

export const sectionText = (lines: ReadonlyArray<string>): string => lines.join("\n").trim();

export const citationsModeIn = (config: unknown): MemoryCitationsMode | undefined =>
  (["auto", "on", "off"] as const).find((mode) => mode === getIn(config, ["memory", "citations"]));
