import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Exit from "effect/Exit";
import { type Asker, askerOf } from "../../domain/approvals/asker.js";
import { allows, type Outcome, type Resolution, resolutionOf } from "../../domain/approvals/outcome.js";
import { questionOf } from "../../domain/approvals/question.js";
import { refusalOf, unusableRequest } from "../../domain/approvals/refusal.js";
import type { ApprovalRequest, ToolHookContext } from "../../domain/contract/hooks.js";
import { about, type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { HostUnavailable, ToolBlocked } from "../../domain/errors.js";
import { Activity } from "../../services/host/activity.js";
import { Reporter } from "../../services/host/reporter.js";
import { Approvals } from "../../services/plugins/approvals.js";

const CALLBACK_MS = 2_000;

type Approved = Effect.Effect<void, ToolBlocked | HostUnavailable>;

/** Settles one `requireApproval`. It succeeds only on an offered allow, and tells `onResolution` once however it ends. */
export const makeToolApproval: Effect.Effect<
  (request: ApprovalRequest, context: ToolHookContext, mayAsk: boolean) => Approved,
  never,
  Activity | Approvals | Reporter
> = Effect.gen(function* () {
  const activity = yield* Activity;
  const approvals = yield* Approvals;
  const reporter = yield* Reporter;

  const callBack = async ({ owner, tell }: Asker, resolution: Resolution): Promise<void> => {
    try {
      await tell(resolution);
    } catch (thrown) {
      const { message, location, stack } = owner.explain(thrown);
      const problem: Problem = { code: "approval_callback_failed", message, location, fix: "Mend the callback." };
      reporter.incident(about(owner, "error", problem, "onResolution"), stack);
    }
  };

  /** The call does not wait for the callback. Closing does, for a while, since it may be storing an `allow-always`. */
  const inform = (asker: Asker, resolution: Resolution): void => {
    const called = callBack(asker, resolution);
    activity.background(
      Effect.timeout(
        Effect.promise(() => called),
        CALLBACK_MS,
      ),
    );
  };

  const ask = (request: ApprovalRequest, context: ToolHookContext): Effect.Effect<Outcome, Problem> => {
    const question = questionOf(request, context);
    if (Either.isLeft(question)) {
      const problem = unusableRequest(question.left);
      reporter.incident(about(askerOf(request).owner, "error", problem));
      return Effect.fail(problem);
    }
    return Effect.acquireUseRelease(
      approvals.open({ ...question.right, runId: context.runId }),
      ({ settled }) => Effect.map(settled, ({ outcome }) => outcome),
      ({ withdraw }) => withdraw,
    );
  };

  return (request, context, mayAsk) => {
    const asker = askerOf(request);
    const blocked = (problem: Problem): ToolBlocked =>
      new ToolBlocked({
        ...problemOf(problem),
        message: reporter.redact(problem.message),
        toolName: context.toolName,
        pluginId: asker.owner.id,
        requiresApproval: true,
      });
    const outcome = Effect.suspend(() =>
      mayAsk && approvals.hasApprover(context.runId ?? context.toolCallId)
        ? ask(request, context)
        : Effect.succeed<Outcome>("no-route"),
    );
    // The generation that asked is held, so that it is there to hear the answer, and its question does not outlive it.
    return activity.using(asker.owner.generation, Effect.mapError(outcome, blocked)).pipe(
      Effect.onExit((exit) =>
        Effect.sync(() => inform(asker, Exit.isSuccess(exit) ? resolutionOf(exit.value) : "cancelled")),
      ),
      Effect.flatMap((ending): Approved => {
        if (allows(ending)) return Effect.void;
        return ending === "closed" ? new HostUnavailable("host_closed") : blocked(refusalOf(ending, request));
      }),
    );
  };
});
