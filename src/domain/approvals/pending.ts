import type { ApprovalDecision } from "../contract/hooks.js";
import { mapStrings } from "../data.js";
import { DEFAULT_TIMEOUT_MS, offered, type Question } from "./question.js";

/** A question as approvers see it while it waits. */

export const MAX_PENDING = 1_000;

/** Who hears of requests. One such client is enough for a request to wait. */
export const APPROVERS = { scope: "operator.approvals", caps: ["plugin-approvals", "approvals"] } as const;

type Filled = Exclude<keyof Question, "allowedDecisions" | "timeoutMs">;

/** OpenClaw's shape, in which what was not given is null. */
export interface PendingApproval {
  readonly approvalKind: "plugin";
  readonly id: string;
  readonly request: {
    readonly [Key in Filled]-?: Key extends "title" | "description" ? string : NonNullable<Question[Key]> | null;
  } & { readonly allowedDecisions?: ReadonlyArray<ApprovalDecision> };
  readonly createdAtMs: number;
  readonly expiresAtMs: number;
}

/** What an application's approver is asked. Known secrets are redacted, and control characters are spelled out. */
export interface ApprovalPrompt {
  readonly id: string;
  readonly title: string;
  readonly description: string;
  readonly detail?: string;
  readonly severity: NonNullable<Question["severity"]>;
  readonly scope?: NonNullable<Question["scope"]>;
  /** The answers that count. `deny` is always among them. */
  readonly allowedDecisions: ReadonlyArray<ApprovalDecision>;
  readonly pluginId?: string;
  readonly toolName?: string;
  readonly toolCallId?: string;
  readonly agentId?: string;
  readonly sessionKey?: string;
  readonly runId?: string;
  readonly createdAtMs: number;
  readonly expiresAtMs: number;
}

/** The two joiners stay, since some scripts and many emoji need them. */
const UNSEEN = /(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Spelled out and not dropped: an approver must not be shown less than was written. */
const spelledOut = (text: string, kept = ""): string =>
  text.replace(UNSEEN, (mark) =>
    kept.includes(mark) ? mark : `\\u{${mark.codePointAt(0)?.toString(16).toUpperCase()}}`,
  );

/** Callers choose session keys and call ids, and a waiting request must not hold megabytes of them. */
const LONGEST_NAME = 512;

export const pendingOf = (
  question: Question,
  id: string,
  nowMs: number,
  redact: (text: string) => string,
): PendingApproval => {
  const line = (text: string): string => spelledOut(redact(text));
  const lines = (text: string): string => spelledOut(redact(text), "\n\t");
  const name = (text: string | null | undefined): string | null =>
    text ? spelledOut(redact(text).slice(0, LONGEST_NAME)) : null;
  const { allowedDecisions, detail, turnSourceThreadId: thread } = question;
  return {
    approvalKind: "plugin",
    id,
    request: {
      pluginId: name(question.pluginId),
      title: line(question.title),
      description: lines(question.description),
      scope: mapStrings(question.scope ?? null, line),
      detail: detail ? lines(detail) : null,
      severity: question.severity ?? null,
      toolName: name(question.toolName),
      toolCallId: name(question.toolCallId),
      ...(allowedDecisions && { allowedDecisions: offered(allowedDecisions) }),
      agentId: name(question.agentId),
      sessionKey: name(question.sessionKey),
      runId: name(question.runId),
      turnSourceChannel: name(question.turnSourceChannel),
      turnSourceTo: name(question.turnSourceTo),
      turnSourceAccountId: name(question.turnSourceAccountId),
      turnSourceThreadId: typeof thread === "number" ? thread : name(thread),
    },
    createdAtMs: nowMs,
    expiresAtMs: nowMs + (question.timeoutMs ?? DEFAULT_TIMEOUT_MS),
  };
};

const GIVEN = ["detail", "scope", "pluginId", "toolName", "toolCallId", "agentId", "sessionKey", "runId"] as const;

/** A copy, so that an approver cannot change what is on offer, or what others are shown. */
export const promptOf = ({ id, request, createdAtMs, expiresAtMs }: PendingApproval): ApprovalPrompt =>
  structuredClone({
    id,
    title: request.title,
    description: request.description,
    severity: request.severity ?? "warning",
    allowedDecisions: offered(request.allowedDecisions),
    ...Object.fromEntries(GIVEN.filter((key) => request[key] !== null).map((key) => [key, request[key]])),
    createdAtMs,
    expiresAtMs,
  });
