import { once } from "node:events";
import type { ResolvedApproval } from "../../../../domain/approvals/outcome.js";
import { APPROVERS, type PendingApproval, promptOf } from "../../../../domain/approvals/pending.js";
import type { ApprovalDecision } from "../../../../domain/contract/hooks.js";
import { plainLine } from "../../../../domain/text.js";
import { describeWithOffer } from "../../../approvals/describe.js";
import { atTerminal, TerminalApprover } from "../../../approvals/terminal-approver.js";
import type { ClientFlags } from "../../client/options.js";
import { type Session, withGateway } from "../../client/session.js";
import { complain } from "../../failure.js";
import type { Invocation } from "../../invocation.js";
import type { Terminal } from "../../terminal.js";

interface Watcher {
  /** `signal` aborts when the request ends. */
  readonly requested: (pending: PendingApproval, session: Session, signal: AbortSignal) => void;
  readonly resolved: (resolved: ResolvedApproval) => void;
  /** Resolves if the user ends the watch. */
  readonly quit?: Promise<unknown>;
}

const outcomeLine = ({ id, decision, resolvedBy }: ResolvedApproval): string =>
  plainLine(resolvedBy === null ? `${id}: ended without a decision` : `${id}: ${decision}, by ${resolvedBy}`);

const asJsonLines = (terminal: Terminal): Watcher => {
  terminal.useJsonLines();
  const print = (event: string, payload: unknown): void => terminal.json({ event, payload });
  return {
    requested: (pending) => print("plugin.approval.requested", pending),
    resolved: (resolved) => print("plugin.approval.resolved", resolved),
  };
};

const asText = (terminal: Terminal): Watcher => ({
  requested: (pending) => terminal.print(...describeWithOffer(promptOf(pending))),
  resolved: (resolved) => terminal.print(outcomeLine(resolved)),
});

const asQuestions = (): Watcher => {
  const person = new TerminalApprover(process.stdin, process.stderr);
  const quitting = new AbortController();
  // Ctrl-D leaves the requests to other approvers, and denies none of them.
  person.listen().once("close", () => quitting.abort());
  return {
    quit: once(quitting.signal, "abort"),
    requested: (pending, session, signal) => {
      const send = (decision: ApprovalDecision): unknown =>
        quitting.signal.aborted ||
        session.call("plugin.approval.resolve", { id: pending.id, decision }).catch(complain);
      // It rejects only when the request has ended elsewhere, which `resolved` tells.
      person.approve(promptOf(pending), { signal }).then(send, () => {});
    },
    resolved: (resolved) => person.tell(outcomeLine(resolved)),
  };
};

/** Stays connected as an approver, which is what makes the gateway's requests wait. */
export const watchApprovals = (invocation: Invocation, flags: ClientFlags): Promise<void> => {
  const { terminal } = invocation;
  const watcher = terminal.wantsJson ? asJsonLines(terminal) : atTerminal() ? asQuestions() : asText(terminal);
  const open = new Map<string, AbortController>();
  /** Events that come before the list has been read. They are played after it, so that none is lost or told twice. */
  const early: Array<[event: string, payload: unknown]> = [];
  let listed: Session | undefined;

  const onEvent = (event: string, payload: unknown): void => {
    if (!listed) return void early.push([event, payload]);
    if (event === "plugin.approval.requested") {
      const pending = payload as PendingApproval;
      if (open.has(pending.id)) return;
      const ending = new AbortController();
      open.set(pending.id, ending);
      watcher.requested(pending, listed, ending.signal);
    } else if (event === "plugin.approval.resolved") {
      const resolved = payload as ResolvedApproval;
      open.get(resolved.id)?.abort();
      if (open.delete(resolved.id)) watcher.resolved(resolved);
    }
  };

  const watch = async (session: Session): Promise<void> => {
    const waiting = await session.call<ReadonlyArray<PendingApproval>>("plugin.approval.list");
    process.stderr.write("Watching for requests. Ctrl-C stops.\n");
    listed = session;
    for (const pending of waiting) onEvent("plugin.approval.requested", pending);
    for (const [event, payload] of early.splice(0)) onEvent(event, payload);
    const lost = session.ended.then((why) => Promise.reject(why));
    await (watcher.quit ? Promise.race([lost, watcher.quit]) : lost);
  };

  return withGateway(invocation, flags, watch, { caps: APPROVERS.caps, onEvent });
};
