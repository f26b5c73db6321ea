/** The silent turn in which a model saves notes, before compaction takes the details away. */
import type { MemoryFlushPlan } from "../contract/memory.js";
import { isText } from "../data.js";
import type { ToolSpec } from "../models/model.js";
import { between, object, optional, type Shape, string, text, where } from "../shape.js";

export const MAX_NOTE_CHARS = 100_000;

const amount = optional(between(0, Infinity));

const staysInside = (path: unknown): boolean =>
  isText(path) && !/^([\\/~]|\w:)|\0/.test(path) && !path.split(/[\\/]/).includes("..");

export const planShape: Shape = object({
  softThresholdTokens: amount,
  forceFlushTranscriptBytes: amount,
  reserveTokensFloor: amount,
  prompt: text,
  systemPrompt: optional(string),
  model: optional(string),
  relativePath: where(staysInside, "must be a path inside the workspace"),
});

export interface Pressure {
  readonly contextWindow: number;
  /** The size at which the conversation is compacted. */
  readonly limit: number;
  readonly tokens: number;
  readonly bytes: () => number;
}

/** Never later than compaction. A plan whose margins are too wide for the window is held against `limit` instead. */
export const isFlushDue = (plan: MemoryFlushPlan, { contextWindow, limit, tokens, bytes }: Pressure): boolean => {
  const { softThresholdTokens: margin = 0, reserveTokensFloor = 0, forceFlushTranscriptBytes: most = 0 } = plan;
  const planned = contextWindow - reserveTokensFloor - margin;
  const threshold = planned > 0 ? Math.min(planned, limit) : limit - Math.min(margin, limit / 4);
  return tokens >= threshold || (most > 0 && bytes() >= most);
};

export const appendTool = (relativePath: string): ToolSpec => ({
  name: "write",
  description: `Adds text to the end of ${relativePath}. It can write no other file, and changes nothing that is there.`,
  parameters: {
    type: "object",
    properties: {
      path: { type: "string", description: `Always ${relativePath}.` },
      content: { type: "string", description: "Only the new text." },
    },
    required: ["path", "content"],
  },
});
