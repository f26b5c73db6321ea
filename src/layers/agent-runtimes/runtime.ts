import type { Usage } from "../../domain/contract/messages.js";
import type { AgentToolResult } from "../../domain/contract/tools.js";
import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import { TurnError } from "../../domain/turns/turn.js";
import type { Attempt, Delegate, Delegated, RuntimeStep } from "../../services/turns/agent-runtimes.js";
import type { Compacted } from "../../services/turns/turns.js";

/** An attempt as plain code needs it, with plugins' text transforms applied. Its callbacks end with it. */
export interface Task extends Omit<Attempt, "callTool"> {
  readonly callTool: (
    call: { readonly id?: unknown; readonly name: string; readonly args: unknown },
    signal?: AbortSignal,
  ) => Promise<AgentToolResult>;
  /** Tells of something that the runtime has done by itself. */
  readonly onEvent: (stream: string, data: Record<string, unknown>) => void;
  /** It has been heard, or has used a tool, so the prompt must not be run again. */
  readonly hasActed: () => boolean;
  readonly isOver: () => boolean;
}

export interface Said extends Omit<Delegated, "answer"> {
  readonly text: string;
  readonly usage?: Usage;
}

export interface SideQuestion extends Pick<Attempt, "entry" | "history" | "prompt" | "request" | "systemPrompt"> {
  readonly runId: string;
}

/** What CLI backends and harnesses have in common. */
export interface Runtime extends Omit<Delegate, "attempt"> {
  readonly carryOut: (task: Task) => RuntimeStep<Said>;
  readonly askAside: (question: SideQuestion) => RuntimeStep<string>;
  readonly compact: (entry: SessionEntry, instructions: string | undefined) => RuntimeStep<Compacted>;
}

export const COMPACTION_MS = 15 * 60_000;

export const NOT_COMPACTED: Compacted = { compactedCount: 0, tokensBefore: 0, tokensAfter: 0, notices: [] };

/** Labels start in small letters, and messages do not. */
export const sentence = (text: string): string =>
  text.replace(/^./, (first) => first.toUpperCase()).replace(/[^.!?]$/, "$&.");

/** For the operator, who would otherwise believe that the policy holds. */
export const unchecked = (label: string, agentId: string, forbidden: ReadonlyArray<string>): Diagnostic => ({
  level: "warn",
  code: "runtime_tools_unchecked",
  message: `The tool policy forbids ${forbidden.join(", ")} to the agent "${agentId}", but ${label} may have such tools of its own, and cannot be held to it.`,
  fix: "Limit it by its own arguments or settings, or use another model.",
});

export const lacks = (label: string, what: string, fix: string): TurnError =>
  new TurnError({ code: "runtime_lacks_feature", message: sentence(`${label} cannot ${what}`), fix });
