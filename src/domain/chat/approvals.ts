import * as Either from "effect/Either";
import type { PendingApproval } from "../approvals/pending.js";
import { offered } from "../approvals/question.js";
import type { ApprovalDecision } from "../contract/hooks.js";
import type { Problem } from "../diagnostics/diagnostic.js";

const DECISIONS = new Map<string, ApprovalDecision>([
  ["allow-once", "allow-once"],
  ["allow", "allow-once"],
  ["allow-always", "allow-always"],
  ["always", "allow-always"],
  ["deny", "deny"],
]);

const USAGE: Problem = {
  code: "request_invalid",
  message: "/approve takes an id and a decision.",
  fix: "Send /approve <id> allow-once, allow-always or deny.",
};

/** The arguments of `/approve`, in either order. */
export const readAnswer = (args: string): Either.Either<{ id: string; decision: ApprovalDecision }, Problem> => {
  const words = args.split(/\s+/);
  const id = words.find((word) => !DECISIONS.has(word.toLowerCase()));
  const decision = DECISIONS.get(words.find((word) => word !== id)?.toLowerCase() ?? "");
  return id && decision && words.length === 2 ? Either.right({ id, decision }) : Either.left(USAGE);
};

/** The plugin's lines are quoted, so that they cannot pass for the host's. */
export const approvalNotice = ({ id, request }: PendingApproval): string =>
  [
    `Approval is needed${request.toolName ? ` for the tool ${request.toolName}` : ""}.`,
    ...[request.title, request.description, request.detail].flatMap((text) =>
      text ? text.split("\n").map((line) => `> ${line}`) : [],
    ),
    "",
    `Answer with /approve ${id} ${offered(request.allowedDecisions).join("|")}`,
  ].join("\n");
