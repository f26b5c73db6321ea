import { CapabilityError } from "../../domain/capabilities/attempts.js";
import { formatIssues, type Issue } from "../../domain/data.js";
import { about, type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { memoryToolFix } from "../../domain/embeddings/demand.js";
import { type HookError, InvalidToolCall, ToolBlocked, ToolFailed, ToolNotFound } from "../../domain/errors.js";
import { McpError } from "../../domain/mcp/errors.js";
import { NodeError } from "../../domain/nodes/errors.js";
import { nearest } from "../../domain/text.js";
import type { Reporter } from "../../services/host/reporter.js";
import type { BuiltTool } from "./toolbox.js";

export const notFound = (toolName: string, fix: string): ToolNotFound =>
  new ToolNotFound({ code: "tool_not_found", message: `Tool not available: ${toolName}`, fix, toolName });

/** For a name that nothing answers to. */
export const unknownTool = (name: string, known: ReadonlyArray<string>): ToolNotFound => {
  const guess = nearest(
    name,
    known.filter((other) => other !== name),
  );
  const fix = guess
    ? `Did you mean "${guess}"?`
    : "The tool list shows what is offered, and the diagnostics what was refused.";
  return notFound(name, memoryToolFix(name) ?? fix);
};

export const badArguments = (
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

export const blockedBy = (
  pluginId: string,
  toolName: string,
  message: string,
  fix = `See the rules of the plugin "${pluginId}".`,
): ToolBlocked => new ToolBlocked({ code: "tool_blocked", message, fix, toolName, pluginId, requiresApproval: false });

/** The cause is in the log. The caller gets a fixed message, since a handler's error may hold anything. */
export const blockedByFailure = (
  toolName: string,
  { pluginId, fix }: Pick<HookError, "pluginId" | "fix">,
): ToolBlocked =>
  blockedBy(pluginId, toolName, `The call was blocked, because a check by the plugin "${pluginId}" failed.`, fix);

/** Logs the failure too. */
export const toolFailed = (
  reporter: Reporter["Type"],
  { name, owner }: BuiltTool,
  problem: Problem,
  stack?: string,
  cause?: unknown,
): ToolFailed => {
  reporter.incident(about(owner, "error", problem, `tool ${name}`), stack);
  return new ToolFailed({
    ...problemOf(problem),
    message: reporter.redact(problem.message),
    toolName: name,
    pluginId: owner.id,
    ...(cause !== undefined && { cause }),
  });
};

/** Two of the SDK's errors are the caller's fault, and not the tool's. */
export const toolThrew = (
  reporter: Reporter["Type"],
  built: BuiltTool,
  thrown: unknown,
): InvalidToolCall | ToolBlocked | ToolFailed => {
  if (thrown instanceof CapabilityError && thrown.code === "capability_input_invalid") {
    return badArguments(built.name, [], reporter.redact(`${thrown.message} ${thrown.fix}`));
  }
  if (thrown instanceof McpError || thrown instanceof CapabilityError) return toolFailed(reporter, built, thrown);
  if (thrown instanceof NodeError) {
    return thrown.status === "UNAVAILABLE"
      ? toolFailed(reporter, built, thrown)
      : blockedBy(built.owner.id, built.name, thrown.message, thrown.fix);
  }
  const { message, location, stack } = built.owner.explain(thrown);
  const kind = (thrown as Error | null | undefined)?.name;
  if (kind === "ToolInputError") return badArguments(built.name, [], reporter.redact(message));
  if (kind === "ToolAuthorizationError") return blockedBy(built.owner.id, built.name, reporter.redact(message));
  // The application gets its own tools' errors back. A plugin's may hold secrets.
  const cause = built.pluginId === undefined ? thrown : undefined;
  return toolFailed(
    reporter,
    built,
    { code: "tool_failed", message, fix: "See the position given, or the host's log.", location },
    stack,
    cause,
  );
};
