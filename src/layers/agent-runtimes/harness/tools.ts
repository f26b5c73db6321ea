import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as FiberSet from "effect/FiberSet";
import type { AgentHarnessHostCapabilities } from "../../../domain/contract/agent-runtimes.js";
import type { AnyAgentTool } from "../../../domain/contract/tools.js";
import { copyData, isRecord } from "../../../domain/data.js";
import { routeFor } from "../../../domain/mcp/routes.js";
import { failureAsResult } from "../../../domain/turns/tool-results.js";
import type { HarnessRun } from "../../../services/turns/agent-runtimes.js";
import { hookContext } from "../../tools/tool-context.js";
import { outcomeOf } from "../outcome.js";
import type { Parts } from "../parts.js";
import type { Task } from "../runtime.js";

type Verdict = Awaited<ReturnType<AgentHarnessHostCapabilities["runBeforeToolCall"]>>;

const OVER = "The run has ended.";

/** The host's tools and gates as a harness gets them. They last as long as the scope. */
export const toolsFor = Effect.fnUntraced(function* ({ mcp, passGates, plugins }: Parts, task: Task) {
  const { entry, run } = task;
  const fork = yield* FiberSet.makeRuntime<never, Verdict, never>();
  const called = new Set<unknown>();
  const ofHost = new WeakSet<AnyAgentTool["execute"]>();

  const execute: HarnessRun["execute"] = (name) => {
    const call: AnyAgentTool["execute"] = (id, args, signal) => {
      called.add(id);
      return task.callTool({ id, name, args }, signal);
    };
    ofHost.add(call);
    return call;
  };

  /** A thread may serve many senders, and must see the same list for each. So scoped servers' tools come another way. */
  const tools = (): AnyAgentTool[] =>
    task.tools
      .filter(({ name }) => routeFor(mcp.routes(), name)?.kind !== "scoped")
      .map(({ name, label, description, parameters }) => ({
        ...copyData({ name, label, description, parameters }),
        execute: execute(name),
      }));

  const runBeforeToolCall: AgentHarnessHostCapabilities["runBeforeToolCall"] = async (request) => {
    const { toolName, params, toolCallId, signal } = request;
    if (task.isOver() || signal?.aborted) return { blocked: true, reason: OVER };
    const options = { ...run.caller, toolCallId };
    const gated = Effect.flatMap(plugins.ensure({ for: "hooks" }), () =>
      passGates(isRecord(params) ? copyData(params) : {}, hookContext(toolName, entry, options), options),
    );
    const verdict = Effect.match(gated, {
      onSuccess: (allowed): Verdict => ({ blocked: false, params: allowed }),
      onFailure: ({ message }): Verdict => ({ blocked: true, reason: message }),
    });
    const exit = await outcomeOf(fork(Effect.interruptible(verdict)), signal);
    return Exit.isSuccess(exit) ? exit.value : { blocked: true, reason: OVER };
  };

  const bound = (tool: AnyAgentTool): AnyAgentTool => ({
    ...tool,
    execute: async (toolCallId, params, signal, onUpdate) => {
      const verdict = await runBeforeToolCall({ toolName: tool.name, params, toolCallId, signal });
      if (!verdict.blocked) return tool.execute(toolCallId, verdict.params, signal, onUpdate);
      return failureAsResult(tool.name, { _tag: "ToolBlocked", code: "tool_blocked", message: verdict.reason });
    },
  });

  const ids = { runId: run.runId, sessionId: entry.sessionId, sessionKey: entry.sessionKey };
  const harnessRun: HarnessRun = { ids, tools, execute, hasCalled: (id) => called.has(id) };
  const hostCapabilities: AgentHarnessHostCapabilities = {
    kind: "agent-harness-host-capability",
    version: 1,
    assertActive: () => {
      if (task.isOver()) throw new Error(OVER);
    },
    createToolSurface: tools,
    bindToolSurface: (given) => given.map((tool) => (ofHost.has(tool.execute) ? tool : bound(tool))),
    runBeforeToolCall,
  };
  return { harnessRun, hostCapabilities };
});
