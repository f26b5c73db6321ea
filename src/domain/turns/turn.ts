import * as Data from "effect/Data";
import type { Session } from "../config/agents.js";
import type { ToolPolicy } from "../config/settings.js";
import type { Message, Usage } from "../contract/messages.js";
import type { ImageContent } from "../contract/tools.js";
import type { ReplyPayload } from "../contract/values.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import type { Caller } from "../tools/call.js";

/** Whose run it is, and why. It is plain JSON. */
export interface RunRequest extends Omit<Caller, "sessionId" | "overGateway"> {
  /** `user` by default. Plugins also know `heartbeat` and `cron`. */
  readonly trigger?: string;
  /** @internal */
  readonly jobId?: string;
  /** @internal */
  readonly heartbeatName?: string;
  /** The session that asked for this one, if it is a subagent's. @internal */
  readonly spawnedBy?: string;
  /** No other run is expected in its session, so the session's MCP servers end with it. @internal */
  readonly isOneShot?: boolean;
  /** Added to the system prompt. */
  readonly extraSystemPrompt?: string;
  /** Of the tools that the policy allows, only these. */
  readonly toolsAllow?: ReadonlyArray<string>;
  /** The lists of the conversation that the run is for. Each can only take tools away. @internal */
  readonly toolPolicies?: ReadonlyArray<Omit<ToolPolicy, "profile">>;
}

export interface TurnRequest extends RunRequest {
  readonly message: string;
  readonly images?: ReadonlyArray<ImageContent>;
  /** `provider/model` or an alias, in place of the session's or the agent's. */
  readonly model?: string;
  readonly thinking?: string;
  readonly maxTokens?: number;
  readonly temperature?: number;
  /** From when the turn has its session. By default `agents.defaults.timeoutSeconds`. */
  readonly timeoutMs?: number;
  /** What went before, for a caller that keeps the conversation. It is used only if the session is empty. @internal */
  readonly history?: ReadonlyArray<Message>;
}

export interface Accepted extends Session {
  readonly runId: string;
  readonly acceptedAt: number;
}

/** Which runs are meant. A field that is left out matches every run. */
export interface RunFilter {
  readonly sessionKey?: string;
  readonly runId?: string;
}

export const matchesRun = (which: RunFilter, { sessionKey, runId }: Accepted): boolean =>
  (which.sessionKey ?? sessionKey) === sessionKey && (which.runId ?? runId) === runId;

/** How a turn ended. It is plain JSON. */
export interface TurnResult extends Session {
  readonly runId: string;
  /** Nothing if it ended before it had its session. */
  readonly sessionId?: string;
  readonly status: "ok" | "error" | "aborted" | "timeout";
  /** The final answer's text. It is empty for a silence. */
  readonly text: string;
  readonly payloads: ReadonlyArray<ReplyPayload>;
  /** The model's `stop` or `length`; `toolUse` if a tool ended the turn; `handled` or `blocked` by a plugin; else the status. */
  readonly stopReason: string;
  /** Set unless the status is `ok`. */
  readonly error?: Problem;
  readonly provider?: string;
  readonly model?: string;
  /** Summed over its model calls. */
  readonly usage: Usage;
  readonly toolSummary: { readonly calls: number; readonly failures: number; readonly tools: ReadonlyArray<string> };
  readonly startedAt: number;
  readonly endedAt: number;
}

/** A turn was refused, or could not go on. */
export class TurnError extends Data.TaggedError("TurnError")<Problem> {}

export const ABORTED: Problem = {
  code: "turn_aborted",
  message: "The turn was aborted.",
  fix: "Send the message again.",
};

export { SILENT_REPLY_TOKEN as SILENCE } from "../messaging/tokens.js";
