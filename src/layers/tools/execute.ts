import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Exit from "effect/Exit";
import * as Option from "effect/Option";
import type { ToolHookContext } from "../../domain/contract/hooks.js";
import type { AgentToolResult } from "../../domain/contract/tools.js";
import { copyData, formatIssues, getIn, type Issue, isRecord, nestsDeeperThan } from "../../domain/data.js";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { type InvalidToolCall, type ToolError, ToolFailed } from "../../domain/errors.js";
import { type CallOptions, MAX_ARGUMENT_DEPTH } from "../../domain/tools/call.js";
import { normalizeResult, TRIMMED, withheldResult } from "../../domain/tools/result.js";
import { Activity } from "../../services/host/activity.js";
import { Reporter } from "../../services/host/reporter.js";
import { type Outcome, Telemetry } from "../../services/host/telemetry.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { callPlugin, ignoreRejection, isThenable, type Tenancy } from "../bridge/plugin-call.js";
import type { CallTrace } from "./call-trace.js";
import { badArguments, toolFailed, toolThrew } from "./failures.js";
import { type GateNeeds, makeGates } from "./gates.js";
import type { CompiledSchemas, ToolSchemas } from "./tool-schemas.js";
import type { BuiltTool } from "./toolbox.js";

type Params = Record<string, unknown>;
type Step<A> = Effect.Effect<A, ToolError>;

/** The option that is asked last of all, right before the tool runs. A symbol, so that no caller's options can hold one. */
export const GUARD = Symbol("guard");

export type GuardedOptions = CallOptions & { readonly [GUARD]?: Effect.Effect<void, Problem> | undefined };

interface Call {
  readonly built: BuiltTool;
  readonly context: ToolHookContext & { readonly toolCallId: string };
  readonly options: GuardedOptions;
  readonly tenancy: Tenancy;
  /** Only for a call that is being explained. */
  readonly trace: CallTrace | undefined;
}

/** Observers get a copy, so that they cannot change what has passed middleware and the output schema. */
const outcomeOf = (exit: Exit.Exit<AgentToolResult, ToolError>): { result: AgentToolResult } | { error: string } =>
  Exit.isSuccess(exit)
    ? { result: copyData(exit.value) }
    : { error: Option.getOrUndefined(Cause.failureOption(exit.cause))?.message ?? "The call was aborted." };

const REFUSALS: Partial<Record<ToolError["_tag"], Outcome>> = {
  InvalidToolCall: "invalid",
  ToolBlocked: "blocked",
  HostUnavailable: "aborted",
};

const measuredAs = (exit: Exit.Exit<AgentToolResult, ToolError>): Outcome => {
  if (Exit.isSuccess(exit)) return exit.value.isError === true ? "error" : "ok";
  const failure = Option.getOrUndefined(Cause.failureOption(exit.cause));
  if (failure) return REFUSALS[failure._tag] ?? "error";
  return Cause.isInterrupted(exit.cause) ? "aborted" : "error";
};

export type ExecuteNeeds = Activity | GateNeeds | HookDecisions | Reporter | Telemetry;

/** A call, from its arguments to its result. Its steps stand here in the order in which they run. */
export const makeExecute = (
  schemas: CompiledSchemas,
): Effect.Effect<(call: Call, args: unknown) => Step<AgentToolResult>, never, ExecuteNeeds> =>
  Effect.gen(function* () {
    const activity = yield* Activity;
    const hooks = yield* HookDecisions;
    const reporter = yield* Reporter;
    const passGates = yield* makeGates;
    const { measure } = yield* Telemetry;
    const clock = yield* Effect.clock;

    /** A schema's own messages may quote the value. */
    const refused = (name: string, issues: ReadonlyArray<Issue>): InvalidToolCall =>
      badArguments(
        name,
        issues.map(({ path, message }) => ({ path, message: reporter.redact(message) })),
      );

    const compile = (built: BuiltTool): Step<ToolSchemas> =>
      Effect.mapError(schemas.compile(built), (diagnostic) => {
        reporter.report(diagnostic);
        return new ToolFailed({ ...problemOf(diagnostic), toolName: built.name, pluginId: built.owner.id });
      });

    const checkArguments = (
      { built, options: { action } }: Call,
      { parameters }: ToolSchemas,
      args: unknown,
    ): Step<Params> => {
      const { name, tool, owner } = built;
      if (nestsDeeperThan(args, MAX_ARGUMENT_DEPTH)) {
        return badArguments(name, [{ path: [], message: `must not nest deeper than ${MAX_ARGUMENT_DEPTH}` }]);
      }
      let prepared: unknown = copyData(args ?? {});
      try {
        if (tool.prepareArguments) prepared = owner.enter(() => tool.prepareArguments?.(prepared));
      } catch (thrown) {
        return toolThrew(reporter, built, thrown);
      }
      if (isThenable(prepared)) {
        ignoreRejection(prepared);
        return toolFailed(reporter, built, {
          code: "tool_failed",
          message: "prepareArguments returned a promise.",
          fix: "Make it synchronous.",
        });
      }
      if (!isRecord(prepared)) return badArguments(name, [{ path: [], message: "must be an object" }]);
      const takesAction = action !== undefined && getIn(parameters.jsonSchema, ["properties", "action"]) !== undefined;
      const params = takesAction ? { action, ...prepared } : prepared;
      const checked = parameters.check(params);
      return Either.isLeft(checked) ? refused(name, checked.left) : Effect.succeed(params);
    };

    const run = (
      { built, context, options: { onUpdate }, tenancy }: Call,
      { parameters }: ToolSchemas,
      params: Params,
    ): Step<AgentToolResult> => {
      const { name, tool, owner } = built;
      // Policies and hooks deal in JSON. A tool that was written on an Effect schema gets the decoded value.
      const input = parameters.decodes ? parameters.check(params) : Either.right(params);
      if (Either.isLeft(input)) return refused(name, input.left);
      const update = onUpdate && ((partial: unknown) => onUpdate(normalizeResult(partial)));
      const work = callPlugin(
        activity,
        tenancy,
        async (signal) =>
          normalizeResult(
            await owner.enter(() => tool.execute(context.toolCallId, input.right, signal, update), context),
          ),
        (thrown) => toolThrew(reporter, built, thrown),
      );
      return measure("execute", owner.id, name, work, measuredAs);
    };

    const finish = (
      { built, context, options: { runtime = "openclaw" }, trace }: Call,
      { output }: ToolSchemas,
      args: Params,
      result: AgentToolResult,
    ): Step<AgentToolResult> => {
      const { toolName, toolCallId, agentId, sessionId, sessionKey, runId } = context;
      const event = { toolCallId, toolName, args, result, isError: result.isError === true };
      return Effect.matchEffect(
        hooks.middleware(event, { runtime, agentId, sessionId, sessionKey, runId }, trace?.middleware),
        {
          onFailure: (error): Step<AgentToolResult> =>
            error._tag === "HookError" ? Effect.succeed(withheldResult()) : error,
          onSuccess: (final): Step<AgentToolResult> => {
            const checked = output?.check(final.details);
            if (!checked || Either.isRight(checked)) return Effect.succeed(final);
            const message = `The result breaks the tool's outputSchema: ${formatIssues(checked.left, ["details"])}.`;
            return toolFailed(reporter, built, {
              code: "tool_output_invalid",
              message,
              fix:
                final.details === TRIMMED
                  ? "Its details are over the limits of result middleware, and were dropped. Return less."
                  : "Correct the tool, or its schema.",
            });
          },
        },
      );
    };

    const observed = ({ context }: Call, params: Params, work: Step<AgentToolResult>): Step<AgentToolResult> => {
      if (!hooks.has("after_tool_call")) return work;
      const { toolName, toolCallId, runId } = context;
      const began = clock.unsafeCurrentTimeMillis();
      return Effect.onExit(work, (exit) => {
        const durationMs = clock.unsafeCurrentTimeMillis() - began;
        const event = { toolName, params, toolCallId, ...(runId && { runId }), ...outcomeOf(exit), durationMs };
        return Effect.sync(() => hooks.notify("after_tool_call", event, context));
      });
    };

    // One generator function for all calls. `Effect.gen` would make one for each, which V8 is slow at.
    const steps = Effect.fnUntraced(function* (call: Call, args: unknown) {
      const { trace } = call;
      trace?.found(call.built, args);
      const both = schemas.known(call.built) ?? (yield* compile(call.built));
      const checked = yield* checkArguments(call, both, args);
      trace?.checked(checked);
      const params = yield* passGates(checked, call.context, call.options, trace);
      const guard = call.options[GUARD];
      if (guard)
        yield* Effect.mapError(
          guard,
          (problem) =>
            new ToolFailed({ ...problemOf(problem), toolName: call.built.name, pluginId: call.built.owner.id }),
        );
      const running = run(call, both, params);
      const work = Effect.flatMap(trace?.tool(params, running) ?? running, (result) =>
        finish(call, both, params, result),
      );
      return yield* observed(call, params, work);
    });

    return (call, args) => measure("tool", call.built.owner.id, call.built.name, steps(call, args), measuredAs);
  });
