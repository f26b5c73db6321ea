import type { AgentRunResult, AgentWaitResult } from "../contract/agents.js";
import { isText, mapStrings } from "../data.js";
import type { ChatResult } from "./message.js";

/** A run's end, in the shapes that OpenClaw's clients and plugins know. */

interface ShownMessage {
  readonly role: "assistant";
  readonly content: ReadonlyArray<{ readonly type: "text"; readonly text: string }>;
  readonly timestamp: number;
}

/** The payload of a `chat` event. */
export interface ChatEvent {
  readonly runId: string;
  readonly sessionKey?: string;
  readonly agentId?: string;
  readonly seq: number;
  readonly state: "delta" | "final" | "aborted" | "error";
  readonly message?: ShownMessage;
  readonly deltaText?: string;
  /** The delta begins another of the model's answers, and `message` starts afresh. */
  readonly replace?: true;
  readonly stopReason?: string;
  readonly errorMessage?: string;
  /** Chela's own: why a command or a turn did not end well. */
  readonly problem?: ChatResult["error"];
}

export const shownMessage = (text: string, timestamp: number): ShownMessage => ({
  role: "assistant",
  content: [{ type: "text", text }],
  timestamp,
});

/** All that the run has to say, with media as addresses. */
export const spokenText = ({ payloads }: Pick<ChatResult, "payloads">): string =>
  payloads
    .flatMap(({ text, mediaUrl, mediaUrls }) => [text, ...new Set([mediaUrl, mediaUrls].flat())])
    .filter(isText)
    .join("\n\n");

type Masks = Readonly<Record<"maskKnown" | "redact", (text: string) => string>>;

/** For a gateway's clients. An answer loses only known secrets, since what merely looks like one may be what was asked for. */
export const maskedResult = (result: ChatResult, { maskKnown, redact }: Masks): ChatResult => ({
  ...result,
  ...mapStrings({ text: result.text, payloads: result.payloads }, maskKnown),
  error: mapStrings(result.error, redact),
});

/** As in OpenClaw, a command that was refused or failed ends in a `final` that says so. */
export const lastChatEvent = (result: ChatResult, seq: number): ChatEvent => {
  const { runId, sessionKey, agentId, status, error, endedAt } = result;
  const isCommand = result.stopReason === "command";
  const state = status === "aborted" ? status : error && !isCommand ? "error" : "final";
  const text = spokenText(result);
  return {
    runId,
    sessionKey,
    agentId,
    seq,
    state,
    stopReason: isCommand ? "stop" : result.stopReason,
    ...(text && { message: shownMessage(text, endedAt) }),
    ...(state === "error" && { errorMessage: error?.message }),
    ...(error && { problem: error }),
  };
};

/** Without a result, it is the wait that has run out, and the run may go on. */
export const waitResultOf = (runId: string, result: ChatResult | undefined): AgentWaitResult => {
  if (!result) return { runId, status: "timeout" };
  const { status, startedAt, endedAt, stopReason, error, text } = result;
  return {
    runId,
    status: status === "aborted" ? "error" : status,
    startedAt,
    endedAt,
    stopReason,
    ...(error
      ? { error: status === "aborted" ? "aborted" : error.message }
      : { terminalReply: text ? { disposition: "visible", text } : { disposition: "silent" } }),
  };
};

export const runResultOf = (result: ChatResult): AgentRunResult => {
  const { sessionId, provider, model, stopReason, toolSummary } = result;
  const { totalTokens: total, ...usage } = result.usage;
  return {
    payloads: result.payloads.map((payload) => ({ ...payload })),
    meta: {
      durationMs: result.endedAt - result.startedAt,
      agentMeta: { sessionId, provider, model, usage: { ...usage, total } },
      aborted: result.status === "aborted" || result.status === "timeout",
      stopReason,
      toolSummary: { ...toolSummary, tools: [...toolSummary.tools] },
      finalAssistantVisibleText: result.text,
    },
  };
};

/** The second answer of the method `agent`. */
export interface AgentOutcome {
  readonly runId: string;
  readonly status: "ok" | "error" | "timeout";
  readonly summary: string;
  readonly result: Omit<AgentRunResult, "payloads"> & {
    readonly payloads: ReadonlyArray<{ readonly text?: string; readonly mediaUrl: string | null }>;
  };
}

export const agentOutcomeOf = (ended: ChatResult): AgentOutcome => {
  const { payloads, meta } = runResultOf(ended);
  return {
    runId: ended.runId,
    status: ended.status === "aborted" ? "error" : ended.status,
    summary: ended.error?.message ?? "completed",
    result: { payloads: payloads.map((payload) => ({ ...payload, mediaUrl: payload.mediaUrl ?? null })), meta },
  };
};
