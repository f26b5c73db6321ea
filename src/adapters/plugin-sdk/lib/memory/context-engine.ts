/** What a context engine can ask of the host. */
import type { CompactParams, CompactResult } from "../../../../domain/contract/context-engine.js";
import type { MemoryPromptParams } from "../../../../domain/contract/memory.js";
import { requireHost } from "../require-host.js";

export type * from "../../../../domain/contract/context-engine.js";

const asAddition = (lines: string[]): string | undefined => lines.join("\n").trim() || undefined;

/** The host's own compaction. Call it from `compact`, or from another method that the host is waiting for. */
export const delegateCompactionToRuntime = async (params: CompactParams): Promise<CompactResult> =>
  requireHost("delegateCompactionToRuntime").memory.compact(params);

/** The memory section, which a turn's prompt lacks while an engine assembles it. It has what was prepared for that turn. */
export const buildMemorySystemPromptAddition = (params: MemoryPromptParams): string | undefined =>
  asAddition(requireHost("buildMemorySystemPromptAddition").memory.promptLines(params));

/** The same outside a turn: it runs the preparations first. */
export const prepareMemorySystemPromptAddition = async (params: MemoryPromptParams): Promise<string | undefined> =>
  asAddition(await requireHost("prepareMemorySystemPromptAddition").memory.preparePromptLines(params));
