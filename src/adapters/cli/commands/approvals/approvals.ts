import { Argument, type Command } from "commander";
import { type PendingApproval, promptOf } from "../../../../domain/approvals/pending.js";
import { DECISIONS } from "../../../../domain/approvals/question.js";
import type { ApprovalDecision } from "../../../../domain/contract/hooks.js";
import { describeWithOffer } from "../../../approvals/describe.js";
import { callGateway } from "../../client/call.js";
import { type ClientFlags, withClientOptions } from "../../client/options.js";
import type { Invocation } from "../../invocation.js";

/** OpenClaw's row, and the whole request under a key of its own. */
const rowOf = ({ id, approvalKind, request, createdAtMs, expiresAtMs }: PendingApproval): object => ({
  id,
  kind: approvalKind,
  agentId: request.agentId,
  sessionKey: request.sessionKey,
  createdAtMs,
  expiresAtMs,
  summary: `${request.title}: ${request.description}`,
  request,
});

const NONE =
  'No approvals are pending. A request waits only while an approver, such as "chela approvals watch", is there.';

export const addApprovalsCommands = (program: Command, invocation: Invocation): void => {
  const { terminal } = invocation;
  const approvals = program.command("approvals").description("Answer plugins' requests for approval on a gateway");
  const subcommand = (name: string, description: string): Command =>
    withClientOptions(approvals.command(name).description(description));

  subcommand("pending", "List the requests that are waiting")
    .alias("list")
    .action(async (flags: ClientFlags) => {
      const pending = await callGateway<ReadonlyArray<PendingApproval>>(invocation, flags, "plugin.approval.list");
      if (terminal.wantsJson) terminal.json({ approvals: pending.map(rowOf) });
      else terminal.print(pending.map((each) => describeWithOffer(promptOf(each)).join("\n")).join("\n\n") || NONE);
    });

  subcommand("resolve", "Allow or deny one request")
    .argument("<id>", "its id, or enough of its start to tell it from the others")
    .addArgument(new Argument("<decision>").choices(DECISIONS))
    .option("--reason <text>", "a note for this command's own output; it is not sent")
    .action(async (id: string, decision: ApprovalDecision, flags: ClientFlags & { readonly reason?: string }) => {
      await callGateway(invocation, flags, "plugin.approval.resolve", { id, decision });
      const status = decision === "deny" ? "denied" : "allowed";
      if (terminal.wantsJson) terminal.json({ ok: true, approval: { id, status, decision }, cliReason: flags.reason });
      else terminal.print(`${id}: ${decision}${flags.reason ? ` (${flags.reason})` : ""}`);
    });

  subcommand("watch", "Be the approver: show each request as it comes, and at a terminal ask for the answer").action(
    async (flags: ClientFlags) => (await import("./watch.js")).watchApprovals(invocation, flags),
  );
};
