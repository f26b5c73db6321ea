import * as Effect from "effect/Effect";
import { PLUGIN_API_VERSION } from "../../domain/contract/api.js";
import type { PluginRuntime } from "../../domain/contract/runtime.js";
import { messageOf } from "../../domain/text.js";
import { Reporter } from "../../services/host/reporter.js";
import { RunningHost } from "../../services/host/running-host.js";
import { Processes } from "../../services/ports/processes.js";
import type { Misses } from "../bridge/misses.js";
import { makeAgentRuntime } from "./agent.js";
import { makeAgentSessionRuntime } from "./agent-session.js";
import { makeCapabilityRuntime } from "./capabilities.js";
import { withChannelRuntime } from "./channel.js";
import { makeConfigRuntime } from "./config.js";
import { makeEventsRuntime } from "./events.js";
import { makeGatewayRuntime } from "./gateway.js";
import { makeLlmRuntime } from "./llm.js";
import { makeModelAuthRuntime } from "./model-auth.js";
import { makeNodesRuntime } from "./nodes.js";
import { makeStateRuntime } from "./state.js";
import { makeSubagentRuntime } from "./subagent.js";
import { makeWakeRuntime } from "./system.js";
import { makeTasksRuntime } from "./tasks.js";
import type { RuntimeUser } from "./user.js";

export type RuntimeNeeds = Effect.Effect.Context<typeof makeRuntimeMaker>;

/** Makes `api.runtime`, for one generation at a time. */
export const makeRuntimeMaker = Effect.gen(function* () {
  const reporter = yield* Reporter;
  const processes = yield* Processes;
  const { run } = yield* RunningHost;
  const wakesFor = yield* makeWakeRuntime;
  const tasks = yield* makeTasksRuntime;
  const stateFor = yield* makeStateRuntime;
  const configFor = yield* makeConfigRuntime;
  const llmFor = yield* makeLlmRuntime;
  const modelAuth = yield* makeModelAuthRuntime;
  const agentFor = yield* makeAgentRuntime;
  const subagentFor = yield* makeSubagentRuntime;
  const gatewayFor = yield* makeGatewayRuntime;
  const nodesFor = yield* makeNodesRuntime;
  const capabilities = yield* makeCapabilityRuntime;
  const eventsFor = yield* makeEventsRuntime;
  const session = yield* makeAgentSessionRuntime;

  return (user: RuntimeUser, misses: Misses): PluginRuntime => {
    const { version, ...namespaces }: Omit<PluginRuntime, "channel" | "media"> = {
      version: PLUGIN_API_VERSION,
      config: configFor(user),
      llm: llmFor(user),
      modelAuth: { ...modelAuth },
      logging: {
        shouldLogVerbose: () => reporter.verbose,
        getChildLogger: (bindings = {}) => {
          const labels = Object.values(bindings)
            .map(messageOf)
            .filter((label) => label !== user.id);
          return reporter.loggerFor(user.id, labels.length > 0 ? `(${labels.join(" ")}) ` : "");
        },
      },
      state: stateFor(user),
      tasks: { ...tasks },
      system: {
        ...wakesFor(user),
        runCommandWithTimeout: (argv, options = {}) =>
          run(Effect.orDie(processes.run(argv, typeof options === "number" ? { timeoutMs: options } : options))),
      },
      events: eventsFor(user),
      agent: Object.assign(agentFor(user), { session: misses.watch({ ...session }, "api.runtime.agent.session") }),
      subagent: subagentFor(user),
      gateway: gatewayFor(user),
      nodes: nodesFor(user),
      ...capabilities(),
    };
    const watched = Object.entries(namespaces).map(([name, members]) => [
      name,
      misses.watch(members, `api.runtime.${name}`),
    ]);
    return misses.watch(withChannelRuntime({ version, ...Object.fromEntries(watched) }, user, misses), "api.runtime");
  };
});
