import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Exit from "effect/Exit";
import * as Option from "effect/Option";
import type { ToolHookContext } from "../../domain/contract/hooks.js";
import type { AgentToolResult } from "../../domain/contract/tools.js";
import { copyData, formatIssues, getIn, type Issue, isRecord, nestsDeeperThan } from "../../domain/data.js";
import { about, type Problem } from "../../domain/diagnostics/diagnostic.js";
import { type HostClosed, InvalidToolCall, type ToolBlocked, type ToolError, ToolFailed } from "../../domain/errors.js";
import { type CallOptions, MAX_ARGUMENT_DEPTH } from "../../domain/tools/call.js";
import { normalizeResult, withheldResult } from "../../domain/tools/result.js";
import { Activity } from "../../services/activity.js";
import { HookDecisions } from "../../services/hook-decisions.js";
import { Reporter } from "../../services/reporter.js";
import { Schemas } from "../../services/schemas.js";
import { callPlugin, Thrown } from "../bridge/plugin-call.js";
import { blockedBy, passGates } from "./gates.js";
import { compileToolSchemas, type ToolSchemas } from "./tool-schemas.js";
import type { BuiltTool } from "./toolbox.js";

type Params = Record<string, unknown>;
type Context = ToolHookContext & { readonly toolCallId: string };

const badArguments = (
  toolName: string,
  issues: ReadonlyArray<Issue>,
  detail = formatIssues(issues, ["args"]),
): InvalidToolCall =>
  new InvalidToolCall({
    code: "tool_arguments_invalid",
    message: `Invalid arguments for ${toolName}: ${detail}`,
    fix: "Correct the arguments. The tool list has the schema.",
    toolName,
    issues,
  });

export type Execute = (
  tool: BuiltTool,
  args: unknown,
  context: Context,
  options: CallOptions,
) => Effect.Effect<AgentToolResult, ToolError>;

/** A call, from its arguments to its result: the check, the gates, the tool, middleware, the output schema, the observers. */
export const makeExecute: Effect.Effect<Execute, never, Activity | HookDecisions | Reporter | Schemas> = Effect.gen(
  function* () {
    const activity = yield* Activity;
    const hooks = yield* HookDecisions;
    const reporter = yield* Reporter;
    const schemas = yield* Schemas;
    const clock = yield* Effect.clock;

    const failed = ({ name, owner }: BuiltTool, problem: Problem, stack?: string): ToolFailed => {
      reporter.incident(about(owner, "error", problem, `tool ${name}`), stack);
      const { code, fix, location } = problem;
      return new ToolFailed({
        code,
        fix,
        location,
        message: reporter.redact(problem.message),
        toolName: name,
        pluginId: owner.id,
      });
    };

    /** Two of the SDK's errors are the caller's fault, and not the tool's. */
    const threw = (built: BuiltTool, thrown: unknown): InvalidToolCall | ToolBlocked | ToolFailed => {
      const { message, location, stack } = built.owner.explain(thrown);
      const kind = (thrown as Error | null | undefined)?.name;
      if (kind === "ToolInputError") return badArguments(built.name, [], reporter.redact(message));
      if (kind === "ToolAuthorizationError") return blockedBy(built.owner.id, built.name, reporter.redact(message));
      return failed(
        built,
        { code: "tool_failed", message, fix: "See the position given, or the host's log.", location },
        stack,
      );
    };

    const checkArguments = (
      built: BuiltTool,
      { parameters }: ToolSchemas,
      args: unknown,
      action: string | undefined,
    ) => {
      const { name, tool, owner } = built;
      const refuse = (message: string) => Either.left(badArguments(name, [{ path: [], message }]));
      if (nestsDeeperThan(args, MAX_ARGUMENT_DEPTH)) return refuse(`must not nest deeper than ${MAX_ARGUMENT_DEPTH}`);
      return Either.flatMap(
        Either.try({
          try: () =>
            tool.prepareArguments
              ? owner.enter(() => tool.prepareArguments?.(copyData(args ?? {})))
              : copyData(args ?? {}),
          catch: (thrown) => threw(built, thrown),
        }),
        (prepared): Either.Either<Params, InvalidToolCall> => {
          if (!isRecord(prepared)) return refuse("must be an object");
          const takesAction =
            action !== undefined && getIn(parameters.jsonSchema, ["properties", "action"]) !== undefined;
          const params = takesAction ? { action, ...prepared } : prepared;
          return Either.mapBoth(parameters.check(params), {
            onLeft: (issues) => badArguments(name, issues),
            onRight: () => params,
          });
        },
      );
    };

    const run = (
      built: BuiltTool,
      { parameters }: ToolSchemas,
      params: Params,
      context: Context,
      { onUpdate }: CallOptions,
    ) =>
      Effect.gen(function* () {
        const { name, tool, owner } = built;
        // Policies and hooks deal in JSON. A tool that was written on an Effect schema gets the decoded value.
        const input = parameters.decodes
          ? yield* Either.mapLeft(parameters.check(params), (issues) => badArguments(name, issues))
          : params;
        const update = onUpdate && ((partial: unknown) => onUpdate(normalizeResult(partial)));
        return (yield* Effect.mapError(
          callPlugin(activity, async (signal) =>
            normalizeResult(await owner.enter(() => tool.execute(context.toolCallId, input, signal, update))),
          ),
          (error) => (error instanceof Thrown ? threw(built, error.value) : error),
        )) as AgentToolResult;
      });

    const finish = (
      built: BuiltTool,
      { output }: ToolSchemas,
      args: Params,
      result: AgentToolResult,
      context: Context,
    ) => {
      const { toolName, toolCallId, agentId, sessionId, sessionKey, runId } = context;
      const isError = getIn(result, ["isError"]) === true;
      return Effect.matchEffect(
        hooks.middleware(
          { toolCallId, toolName, args, result, isError },
          { runtime: "openclaw", agentId, sessionId, sessionKey, runId },
        ),
        {
          onFailure: (error): Effect.Effect<AgentToolResult, HostClosed> =>
            error._tag === "HookError" ? Effect.succeed(withheldResult()) : Effect.fail(error),
          onSuccess: (final): Effect.Effect<AgentToolResult, ToolFailed> => {
            const checked = output?.check(final.details);
            if (!checked || Either.isRight(checked)) return Effect.succeed(final);
            const message = `The result breaks the tool's outputSchema: ${formatIssues(checked.left, ["details"])}.`;
            return failed(built, { code: "tool_output_invalid", message, fix: "Correct the tool, or its schema." });
          },
        },
      );
    };

    return (built, args, context, options) =>
      Effect.gen(function* () {
        const compiled = yield* Effect.mapError(compileToolSchemas(schemas, built), (diagnostic) => {
          reporter.report(diagnostic);
          const { code, message, fix } = diagnostic;
          return new ToolFailed({ code, message, fix, toolName: built.name, pluginId: built.owner.id });
        });
        const params = yield* passGates(
          hooks,
          reporter.redact,
          yield* checkArguments(built, compiled, args, options.action),
          context,
        );
        const began = clock.unsafeCurrentTimeMillis();
        const observe = (outcome: { result: AgentToolResult } | { error: string }): void => {
          const { toolName, toolCallId, runId } = context;
          const durationMs = clock.unsafeCurrentTimeMillis() - began;
          hooks.notify(
            "after_tool_call",
            { toolName, params, toolCallId, ...(runId && { runId }), ...outcome, durationMs },
            context,
          );
        };
        return yield* run(built, compiled, params, context, options).pipe(
          Effect.flatMap((result) => finish(built, compiled, params, result, context)),
          Effect.onExit((exit) => Effect.sync(() => observe(outcomeOf(exit)))),
        );
      });
  },
);

const outcomeOf = (exit: Exit.Exit<AgentToolResult, ToolError>): { result: AgentToolResult } | { error: string } =>
  Exit.match(exit, {
    onSuccess: (result) => ({ result }),
    onFailure: (cause) => ({
      error: Option.getOrUndefined(Cause.failureOption(cause))?.message ?? "The call was aborted.",
    }),
  });
