import type { AgentToolResult } from "../contract/tools.js";
import type { JsonValue } from "../contract/values.js";
import type { HostUnavailable, ToolError } from "../errors.js";

/** The decision trace: what happened to one call, step by step. It is plain JSON, with known secrets masked. */

/** `check` is the host's own: of the tool's name, its arguments or its result. */
export type Stage = "check" | "policy" | "hook" | "approval" | "tool" | "middleware" | "observer";

export type Verdict =
  | "ok"
  | "no-decision"
  | "changed"
  /** Its answer was final, and no block. */
  | "decided"
  | "asked"
  | "allowed"
  | "blocked"
  | "refused"
  | "failed"
  | "threw"
  | "timed-out"
  /** An observer was started. Nothing waits for it, so it has no time, and only the log tells if it fails. */
  | "notified"
  /** An earlier step ended the call. */
  | "skipped"
  /** It was registered for other tools or occasions. */
  | "unmatched";

/** What was added has no `before`, and what was removed no `after`. */
export interface Change {
  readonly path: string;
  readonly before?: JsonValue;
  readonly after?: JsonValue;
}

export interface TraceStep {
  readonly stage: Stage;
  /** The hook, the policy, the tool, or what was checked. */
  readonly name: string;
  readonly pluginId?: string;
  readonly priority?: number;
  readonly verdict: Verdict;
  readonly reason?: string;
  readonly fix?: string;
  /** What the call went on with, against what it came with. */
  readonly changes?: ReadonlyArray<Change>;
  /** What the handler tried to change, to no effect. */
  readonly ignored?: ReadonlyArray<Change>;
  /** The host's remarks on the rules that applied. They quote no data. */
  readonly notes?: ReadonlyArray<string>;
  /** What the tool was given. */
  readonly params?: JsonValue;
  /** From the start of the call, on the host's clock. A step that did not run has neither. */
  readonly startMs?: number;
  readonly durationMs?: number;
}

export type Explained<Result = AgentToolResult, Failure = Exclude<ToolError, HostUnavailable>> = {
  readonly trace: ReadonlyArray<TraceStep>;
} & ({ readonly ok: true; readonly result: Result } | { readonly ok: false; readonly error: Failure });
