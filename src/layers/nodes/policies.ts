import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Runtime from "effect/Runtime";
import { decisionOf } from "../../domain/approvals/outcome.js";
import { questionOf } from "../../domain/approvals/question.js";
import type { NodeInvokePolicyContext, NodeInvokeResult } from "../../domain/contract/nodes.js";
import { copyData, formatIssues, getIn, isRecord, isText, mapStrings } from "../../domain/data.js";
import { about, type Problem } from "../../domain/diagnostics/diagnostic.js";
import { HostUnavailable } from "../../domain/errors.js";
import { jsonCopy } from "../../domain/gateway/methods.js";
import { NodeError, refused, unavailable } from "../../domain/nodes/errors.js";
import { MAX_TIMEOUT_MS, type NodeCall, type NodeCaller, type Payload, payloadOf } from "../../domain/nodes/wire.js";
import type { Fault } from "../../domain/plugins/owner.js";
import { labelOf } from "../../domain/registrations/judge.js";
import type { Registration } from "../../domain/registrations/row.js";
import { between } from "../../domain/shape.js";
import { toJson } from "../../domain/tools/result.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import type { NodeFailure } from "../../services/nodes/nodes.js";
import { Approvals } from "../../services/plugins/approvals.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { plainError } from "../bridge/plugin-call.js";
import type { Link } from "./link.js";

/** How long a policy may go on while it waits for neither the node nor an approver. */
const POLICY_MS = 30_000;

type Policy = Registration<"registerNodeInvokePolicy">;
type Forward = (call: NodeCall) => Effect.Effect<Payload, NodeFailure>;
type Request = NonNullable<NodeInvokePolicyContext["approvals"]>["request"];
type Question = Parameters<Request>[0];
type Decided = Awaited<ReturnType<Request>>;

const ENDED = refused("node_cancelled", "The call has ended.", "Use the context only while handle() runs.");

const asResult = (failure: NodeFailure): NodeInvokeResult => {
  const details = failure instanceof NodeError ? failure.details : undefined;
  const code = [getIn(details, ["nodeError", "code"]), getIn(details, ["code"])].find(isText) ?? "UNAVAILABLE";
  return { ok: false, code, message: failure.message, details: { ...details } };
};

/** Runs a plugin's invoke policy. Whatever else it does than give a verdict refuses the call. */
export const makePolicyRunner = Effect.gen(function* () {
  const activity = yield* Activity;
  const approvals = yield* Approvals;
  const config = yield* HostConfig;
  const plugins = yield* Plugins;
  const reporter = yield* Reporter;
  const runExit = Runtime.runPromiseExit(yield* Effect.runtime<never>());

  const ask = (
    { owner }: Policy,
    asked: Question,
    call: NodeCall,
    caller: NodeCaller,
  ): Effect.Effect<Decided, Problem> => {
    const { agentId, toolCallId, runId, toolName = asked.toolName ?? call.command } = caller;
    const context = { toolName, toolCallId, agentId, sessionKey: call.sessionKey };
    const question = questionOf({ ...asked, pluginId: owner.id }, context);
    if (Either.isLeft(question))
      return refused("request_invalid", `approvals.request: ${formatIssues(question.left)}.`, "Correct the question.");
    if (caller.approvals === false) return Effect.succeed({ decision: null });
    return Effect.acquireUseRelease(
      approvals.open({ ...question.right, runId }),
      ({ settled }) => Effect.map(settled, ({ id, outcome }) => ({ id, decision: decisionOf(outcome) })),
      ({ withdraw }) => withdraw,
    );
  };

  /** The cause stays in the log, since a plugin's error may hold anything. */
  const broken = ({ owner, names }: Policy, { message, location, stack }: Partial<Fault> & { message: string }) => {
    const fix = `Mend the plugin "${owner.id}".`;
    const label = labelOf("registerNodeInvokePolicy", names);
    reporter.incident(about(owner, "error", { code: "node_policy_failed", message, location, fix }, label), stack);
    return unavailable("node_policy_failed", `The call was stopped, because the policy of "${owner.id}" failed.`, fix);
  };

  const verdictOf = (
    { owner }: Policy,
    verdict: NodeInvokeResult,
    nodesText: string | null,
  ): Either.Either<Payload, NodeError> => {
    if (!isRecord(verdict) || typeof verdict.ok !== "boolean") throw new Error("It gave no verdict with a boolean ok.");
    if (verdict.ok) {
      // A policy that rewrites one form of the answer may leave the node's own beside it, which must not get out.
      const { payload, payloadJSON } = verdict;
      const byText = isText(payloadJSON) && (payloadJSON !== nodesText || payload === undefined);
      return Either.right(payloadOf({ payloadJSON: byText ? payloadJSON : toJson(payload) }));
    }
    const message = reporter.redact(isText(verdict.message) ? verdict.message : "A policy refused the call.");
    const details = mapStrings(jsonCopy({ ...verdict.details, code: verdict.code }), reporter.redact);
    const fix = `See the rules of the plugin "${owner.id}".`;
    const make = verdict.unavailable ? unavailable : refused;
    return Either.left(make("node_policy_refused", message, fix, details as NodeError["details"]));
  };

  return (policy: Policy, link: Link, call: NodeCall, caller: NodeCaller, forward: Forward): ReturnType<Forward> => {
    const { owner, args } = policy;
    const judged = Effect.async<Payload, NodeFailure>((resume) => {
      const ending = new AbortController();
      /** A failure that the policy only hands on keeps its own code. */
      const failures = new WeakMap<object, NodeFailure>();
      let waits = 0;
      let nodesText: string | null = null;

      const end = (): void => {
        watch.stop();
        ending.abort();
      };
      const conclude = (outcome: () => ReturnType<Forward>): void => {
        if (ending.signal.aborted) return;
        const result = outcome();
        end();
        resume(result);
      };
      const watch = activity.watch((why) =>
        conclude(() =>
          why === "closed"
            ? new HostUnavailable("host_closed")
            : broken(policy, { message: `It gave no verdict in ${POLICY_MS / 1000} s.` }),
        ),
      );
      const waitFor = async <A, E>(work: Effect.Effect<A, E>): Promise<Either.Either<A, E | NodeError>> => {
        if (ending.signal.aborted) return Either.left(ENDED);
        waits++;
        watch.start(undefined);
        const exit = await runExit(Effect.interruptible(Effect.either(work)), { signal: ending.signal });
        if (ending.signal.aborted) return Either.left(ENDED);
        if (--waits === 0) watch.start(POLICY_MS);
        if (exit._tag === "Failure") throw Cause.squash(exit.cause);
        return exit.value;
      };

      const { nodeId, command, timeoutMs, idempotencyKey } = call;
      const { platform, caps, commands } = link.granted;
      const { displayName, deviceFamily } = link.record.profile;
      const loaded = plugins.current().outcomes.get(owner.id);
      const context: NodeInvokePolicyContext = {
        ...{ nodeId, command, timeoutMs, idempotencyKey },
        params: copyData(call.params),
        config: config.current(),
        pluginConfig: loaded?.status === "loaded" ? loaded.pluginConfig : undefined,
        node: { nodeId, displayName, platform, deviceFamily, caps: [...caps], commands: [...commands] },
        client: { connId: caller.connId, scopes: [...caller.scopes] },
        approvals: {
          request: async (asked) => Either.getOrThrowWith(await waitFor(ask(policy, asked, call, caller)), plainError),
        },
        invokeNode: async (overrides = {}) => {
          const { params = call.params, timeoutMs: ms = timeoutMs, idempotencyKey: key = idempotencyKey } = overrides;
          const issue = ms === undefined ? undefined : between(0, MAX_TIMEOUT_MS)(ms);
          if (issue) throw new TypeError(`invokeNode: timeoutMs ${issue.message}.`);
          const outcome = await waitFor(forward({ ...call, params, timeoutMs: ms, idempotencyKey: key }));
          if (Either.isRight(outcome)) {
            nodesText = outcome.right.payloadJSON;
            return { ok: true, ...outcome.right };
          }
          const result = asResult(outcome.left);
          failures.set(result, outcome.left);
          return result;
        },
      };

      const judge = async (): Promise<ReturnType<Forward>> => {
        const verdict = await owner.enter(() => {
          const risk = args[0].classifyRisk?.({ command, params: context.params });
          return args[0].handle(risk ? { ...context, risk } : context);
        });
        const handedOn = failures.get(verdict);
        return handedOn ? Effect.fail(handedOn) : verdictOf(policy, verdict, nodesText);
      };
      watch.start(POLICY_MS);
      judge().then(
        (outcome) => conclude(() => outcome),
        (thrown) => conclude(() => broken(policy, owner.explain(thrown))),
      );
      return Effect.sync(end);
    });
    return activity.using(owner.generation, judged);
  };
});
