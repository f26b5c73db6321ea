import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { AgentToolResult, AnyAgentTool } from "../../domain/contract/tools.js";
import { copyData, isText } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { notConnected } from "../../domain/mcp/errors.js";
import { requesterOf } from "../../domain/mcp/requester.js";
import { routeFor } from "../../domain/mcp/routes.js";
import { mcpOwner } from "../../domain/tools/application.js";
import type { Caller } from "../../domain/tools/call.js";
import { narrowed, toolFilter, wholeServer } from "../../domain/tools/policy.js";
import { sessionFor } from "../../domain/turns/request.js";
import { failureAsResult } from "../../domain/turns/tool-results.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { RunningHost } from "../../services/host/running-host.js";
import { HarnessTools } from "../../services/mcp/harness-tools.js";
import { McpConnections, type McpTool } from "../../services/mcp/mcp-connections.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Tools } from "../../services/plugins/tools.js";
import { AgentRuntimes } from "../../services/turns/agent-runtimes.js";

/** Past this many, the session that has been silent the longest starts over. */
const MAX_SESSIONS = 10_000;

type Spec = Pick<McpTool, "name" | "label" | "description" | "parameters" | "serverName">;

const NO_SESSION: Problem = {
  code: "request_invalid",
  message: "materializeRequesterScopedMcpToolsForHarnessRun needs a sessionId.",
  fix: "Pass the run's.",
};

const refusal = ({ name, serverName }: Spec): AgentToolResult => {
  const { code, message, fix } = notConnected({ name: serverName });
  return failureAsResult(name, { _tag: "ToolFailed", code, message: `${message} ${fix}` });
};

const specOf = ({ name, label, description, parameters, serverName }: McpTool): Spec => ({
  name,
  label,
  description,
  parameters,
  serverName,
});

/** Each harness gets a copy of the spec, so that what it does to one leaves the session's alone. */
const toolOf = ({ serverName: _server, ...spec }: Spec, execute: AnyAgentTool["execute"]): AnyAgentTool => ({
  ...copyData(spec),
  execute,
});

export const harnessToolsLayer: Layer.Layer<
  HarnessTools,
  never,
  Activity | HostConfig | McpConnections | Plugins | RunningHost | Tools
> = Layer.effect(
  HarnessTools,
  Effect.gen(function* () {
    const activity = yield* Activity;
    const config = yield* HostConfig;
    const mcp = yield* McpConnections;
    const plugins = yield* Plugins;
    const running = yield* RunningHost;
    const tools = yield* Tools;
    const advertised = new Map<string, ReadonlyArray<Spec>>();

    /** A server joins once, with the tools that it had then, and stays for as long as it is declared. */
    const advertise = (sessionId: string, found: ReadonlyArray<McpTool>): ReadonlyArray<Spec> => {
      const known = advertised.get(sessionId)?.filter(({ name }) => routeFor(mcp.routes(), name)) ?? [];
      const joining = found.filter((tool) => !known.some(({ serverName }) => serverName === tool.serverName));
      const specs = [...known, ...joining.map(specOf)];
      advertised.delete(sessionId);
      if (specs.length > 0) advertised.set(sessionId, specs);
      if (advertised.size > MAX_SESSIONS) advertised.delete(advertised.keys().next().value ?? "");
      return specs;
    };

    const materialize: HarnessTools["Type"]["materialize"] = Effect.fnUntraced(function* (params) {
      if (!isText(params?.sessionId)) return yield* Effect.fail(NO_SESSION);
      const { sessionId, agentId, sessionKey, toolsAllow } = params;
      const session = yield* sessionFor(config.roster, { agentId, sessionKey });
      const caller: Caller = {
        ...session,
        sessionId,
        requesterSenderId: params.requesterSenderId ?? undefined,
        agentAccountId: params.agentAccountId ?? undefined,
        messageChannel: params.messageChannel ?? undefined,
      };
      const hidden = toolFilter(config.settings, config.roster.agents.get(session.agentId)?.tools, false);
      const reserved = new Set([...(params.reservedToolNames ?? [])].map((name) => name.toLowerCase()));
      yield* plugins.ensure({ for: "tool-list" });
      const found = yield* mcp.tools(
        { sessionKey: session.sessionKey, requester: requesterOf(caller) },
        ({ kind, server }) => kind === "scoped" && !hidden(wholeServer(server.safeName)),
      );
      const all = advertise(sessionId, found);
      if (all.length === 0) return undefined;

      const subjects = all.map((spec) => ({ spec, name: spec.name, pluginId: mcpOwner.id, optional: false }));
      const specs = narrowed(subjects, toolsAllow)
        .filter((subject) => !hidden(subject) && !reserved.has(subject.name.toLowerCase()))
        .map(({ spec }) => spec);
      let connected = new Set(found.map(({ serverName }) => serverName));
      const bound = (spec: Spec): AnyAgentTool =>
        toolOf(spec, async (toolCallId, args, signal, onUpdate) => {
          if (!connected.has(spec.serverName)) return refusal(spec);
          // In a harness's attempt it is that run's call: for its requester, within its limits, and in its transcript.
          const run = running.built(AgentRuntimes)?.harnessRun({ sessionId });
          if (run) return run.execute(spec.name)(toolCallId, args, signal);
          const result = Effect.catchAll(tools.invoke(spec.name, args, { ...caller, toolCallId, onUpdate }), (error) =>
            Effect.succeed(error._tag === "ToolNotFound" ? refusal(spec) : failureAsResult(spec.name, error)),
          );
          return running.run(result, signal);
        });
      return {
        tools: specs.map(bound),
        advertisedTools: specs.map((spec) => toolOf(spec, async () => refusal(spec))),
        dispose: async () => {
          connected = new Set();
        },
      };
    }, activity.admit);

    return { materialize };
  }),
);
