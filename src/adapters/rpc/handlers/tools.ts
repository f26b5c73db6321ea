import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { resolveSession, type Session } from "../../../domain/config/agents.js";
import type { AgentToolResult } from "../../../domain/contract/tools.js";
import { definedFields, formatIssues } from "../../../domain/data.js";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import type { HostUnavailable, ToolError } from "../../../domain/errors.js";
import { holdsScope } from "../../../domain/gateway/events.js";
import { type Client, jsonCopy } from "../../../domain/gateway/methods.js";
import { reasonForSilence } from "../../../domain/nodes/errors.js";
import { registered } from "../../../domain/registrations/registry.js";
import { messageOf, plainLine } from "../../../domain/text.js";
import { application } from "../../../domain/tools/application.js";
import type { ToolInfo } from "../../../domain/tools/call.js";
import type { TraceStep } from "../../../domain/trace/step.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Reporter } from "../../../services/host/reporter.js";
import { Plugins } from "../../../services/plugins/plugins.js";
import { Tools } from "../../../services/plugins/tools.js";
import type { Invoked, ToolOperations } from "../groups/tools.js";
import type { Handlers } from "../handler.js";
import { missingScope } from "../refusals.js";

const PROFILES = ["Minimal", "Coding", "Messaging", "Full"].map((label) => ({ id: label.toLowerCase(), label }));

const entryOf = ({ name, label, description, pluginId, risk, tags }: ToolInfo) => ({
  id: name,
  label,
  description: description.trim().split("\n", 1)[0] ?? "",
  source: pluginId === undefined ? ("core" as const) : ("plugin" as const),
  pluginId,
  risk,
  tags,
});

const APPLICATION = { id: "core", label: "Application tools", source: "core" } as const;

/** Leaves out the groups that have no tool. */
const grouped = <Head extends { readonly id: string }, Entry>(
  tools: ReadonlyArray<ToolInfo>,
  headOf: (pluginId: string) => Head,
  describe: (tool: ToolInfo) => Entry,
): ReadonlyArray<(Head | typeof APPLICATION) & { readonly tools: ReadonlyArray<Entry> }> => {
  const groups = new Map<string, (Head | typeof APPLICATION) & { tools: Entry[] }>();
  for (const tool of tools) {
    const head = tool.pluginId === undefined ? APPLICATION : headOf(tool.pluginId);
    const group = groups.get(head.id) ?? { ...head, tools: [] as Entry[] };
    groups.set(head.id, group);
    group.tools.push(describe(tool));
  }
  return [...groups.values()];
};

type Failure = Extract<Invoked, { ok: false }>;

const failure = (toolName: string, code: Failure["error"]["code"], message: string): Failure => ({
  ok: false,
  toolName,
  ...(code === "requires_approval" && { requiresApproval: true }),
  error: { code, message },
});

/** The cause stays in the log: a tool's error may hold what its caller should not see. */
const broken = (toolName: string, message = "tool execution failed"): Failure =>
  failure(toolName, "internal_error", message);

const refused = (toolName: string, error: Exclude<ToolError, HostUnavailable>): Failure => {
  switch (error._tag) {
    case "ToolNotFound":
      return failure(toolName, "not_found", error.message);
    case "InvalidToolCall": {
      const { code, message, issues } = error;
      const details = code === "tool_arguments_invalid" ? { issues } : undefined;
      return { ok: false, toolName, error: definedFields({ code: "validation_error", message, details }) };
    }
    case "ToolBlocked":
      return failure(toolName, error.requiresApproval ? "requires_approval" : "forbidden", error.message);
    case "ToolFailed":
      return broken(toolName, reasonForSilence(error));
  }
};

const isAdmin = ({ connect }: Client): boolean => holdsScope(connect.scopes, "operator.admin");

/** The rest would tell what middleware hid, what a hook added, what an error held, and that a hidden tool exists. */
const outline = ({ stage, name, pluginId, priority, verdict, notes, startMs, durationMs }: TraceStep): TraceStep =>
  definedFields({ stage, name, pluginId, priority, verdict, notes, startMs, durationMs });

export const toolHandlers: Effect.Effect<
  Handlers<typeof ToolOperations>,
  never,
  HostConfig | Plugins | Reporter | Tools
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const plugins = yield* Plugins;
  const reporter = yield* Reporter;
  const tools = yield* Tools;

  const sessionOf = (asked: Partial<Session>): Either.Either<Session, Problem> =>
    Either.mapLeft(resolveSession(config.roster, asked), (issue) => ({
      code: "request_invalid",
      message: `${formatIssues([issue])}.`,
      fix: "Name one of the config's agents.",
    }));

  const succeeded = (toolName: string, result: AgentToolResult): Invoked => {
    const isOwn = registered(plugins.current().registry, "registerTool").some(
      ({ owner, names }) => owner === application && names.includes(toolName),
    );
    try {
      return { ok: true, toolName, output: jsonCopy(result) as AgentToolResult, source: isOwn ? "core" : "plugin" };
    } catch (thrown) {
      const message = plainLine(`The result of ${toolName} cannot be written as JSON: ${messageOf(thrown)}`);
      reporter.log({ level: "error", source: "gateway", message });
      return broken(toolName);
    }
  };

  return {
    "tools.catalog": Effect.fnUntraced(function* ({ agentId, includePlugins = true }) {
      const session = yield* sessionOf({ agentId });
      const listed = yield* tools.list({ ...session });
      const groups = grouped(
        listed.filter(({ pluginId }) => includePlugins || pluginId === undefined),
        (pluginId) => ({ id: `plugin:${pluginId}`, label: pluginId, source: "plugin" as const, pluginId }),
        (tool) => ({
          ...entryOf(tool),
          fullDescription: tool.description,
          optional: tool.optional,
          defaultProfiles: [],
        }),
      );
      return { agentId: session.agentId, profiles: PROFILES, groups };
    }),
    "tools.effective": Effect.fnUntraced(function* ({ includeHidden, ...asked }, client) {
      if (includeHidden && !isAdmin(client)) return yield* missingScope("operator.admin");
      const session = yield* sessionOf(asked);
      const { listed, hidden } = yield* tools.survey(session);
      const groups = grouped(
        listed,
        () => ({ id: "plugin", label: "Plugin tools", source: "plugin" as const }),
        (tool) => ({ ...entryOf(tool), rawDescription: tool.description, parameters: { ...tool.parameters } }),
      );
      const profile = config.roster.agents.get(session.agentId)?.tools?.profile ?? config.settings.tools?.profile;
      return { agentId: session.agentId, profile: profile ?? "full", groups, ...(includeHidden && { hidden }) };
    }),
    "tools.invoke": ({ name, args, agentId, sessionKey, idempotencyKey, confirm = false, explain }, client) => {
      const toolName = name.trim();
      const toolCallId = idempotencyKey ? `rpc-${idempotencyKey}` : undefined;
      const options = { overGateway: true, agentId, sessionKey, toolCallId, approvals: confirm };
      if (explain) {
        return Effect.map(tools.explain(toolName, args, options), (told) => ({
          ...(told.ok ? succeeded(toolName, told.result) : refused(toolName, told.error)),
          trace: isAdmin(client) ? told.trace : told.trace.map(outline),
        }));
      }
      return Effect.matchEffect(tools.invoke(toolName, args, options), {
        onSuccess: (result) => Effect.succeed(succeeded(toolName, result)),
        onFailure: (error) => (error._tag === "HostUnavailable" ? error : Effect.succeed(refused(toolName, error))),
      });
    },
  };
});
