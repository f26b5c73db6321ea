import type { ElicitRequest, ElicitResult } from "@modelcontextprotocol/sdk/types.js";
import * as Effect from "effect/Effect";
import * as Queue from "effect/Queue";
import { type ApprovalPrompt, type PendingApproval, promptOf } from "../../../domain/approvals/pending.js";
import type { ApprovalDecision } from "../../../domain/contract/hooks.js";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import { messageOf } from "../../../domain/text.js";
import type { Approvals } from "../../../services/plugins/approvals.js";
import { describeApproval } from "../../approvals/describe.js";

/** Puts a form to the client's user. Aborting `signal` takes it back. */
export type Elicit = (request: ElicitRequest, signal: AbortSignal) => Promise<ElicitResult>;

const formOf = (prompt: ApprovalPrompt): ElicitRequest => ({
  method: "elicitation/create",
  params: {
    message: ["A tool call needs your approval.", ...describeApproval(prompt)].join("\n"),
    requestedSchema: {
      type: "object",
      properties: { decision: { type: "string", title: "Decision", enum: [...prompt.allowedDecisions] } },
      required: ["decision"],
    },
  },
});

const unanswered = (why: string): Problem => ({
  code: "mcp_approval_unanswered",
  message: `The call needs approval, and the MCP client gave no usable answer: ${why}. The tool did not run.`,
  fix: "Make the call again, and answer the client's question.",
});

/** Only an accepted form with an offered decision allows anything. */
const ask = (elicit: Elicit, prompt: ApprovalPrompt): Effect.Effect<ApprovalDecision, Problem> =>
  Effect.tryPromise({
    try: (signal) => elicit(formOf(prompt), signal),
    catch: (thrown) => unanswered(messageOf(thrown)),
  }).pipe(
    Effect.flatMap(({ action, content }) => {
      const decision = action === "accept" ? prompt.allowedDecisions.find((one) => one === content?.decision) : "deny";
      return decision ? Effect.succeed(decision) : Effect.fail(unanswered("it chose none of the decisions on offer"));
    }),
  );

/**
 * Runs `call` with the client as the approver of its requests. If a question cannot be answered, because the client
 * fails or `gone` ends, the call is given up. A question that is open when the call ends is taken back.
 */
export const withClientApproval = <A, E>(
  approvals: Approvals["Type"],
  client: { readonly toolCallId: string; readonly elicit: Elicit; readonly gone: Effect.Effect<void> },
  call: Effect.Effect<A, E>,
): Effect.Effect<A, E | Problem> =>
  Effect.acquireUseRelease(
    Effect.tap(Queue.unbounded<PendingApproval>(), (questions) =>
      approvals.attend(client.toolCallId, (pending) => void Queue.unsafeOffer(questions, pending)),
    ),
    (questions) => {
      const left = Effect.zipRight(client.gone, Effect.fail(unanswered("it has closed its end")));
      const answerNext = Effect.flatMap(questions.take, (pending) =>
        Effect.flatMap(Effect.raceFirst(left, ask(client.elicit, promptOf(pending))), (decision) =>
          // An answer that comes after the deadline changes nothing.
          Effect.ignore(approvals.resolve(pending.id, decision, "the MCP client")),
        ),
      );
      return Effect.raceFirst(call, Effect.forever(answerNext));
    },
    () => Effect.sync(() => approvals.leave(client.toolCallId)),
  );
