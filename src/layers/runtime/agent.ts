import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { runResultOf } from "../../domain/chat/wire.js";
import type { AgentRuntime, EmbeddedRunParams } from "../../domain/contract/agents.js";
import { copyData } from "../../domain/data.js";
import { chosenRefs } from "../../domain/models/choice.js";
import { embeddedRequest } from "../../domain/subagents/requests.js";
import { agentResolvers } from "../../domain/subagents/resolvers.js";
import type { AgentEvent } from "../../domain/turns/events.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { RunningHost } from "../../services/host/running-host.js";
import { Environment } from "../../services/ports/environment.js";
import { ModuleLoader } from "../../services/ports/module-loader.js";
import { AgentEvents } from "../../services/turns/agent-events.js";
import { type Parent, Subagents } from "../../services/turns/subagents.js";
import { Turns } from "../../services/turns/turns.js";
import { warnOfIgnored } from "./subagent.js";
import type { RuntimeUser } from "./user.js";

/** Ends when the signal is aborted, or the plugin's generation ends. */
const stopOf = (user: RuntimeUser, signal: AbortSignal | undefined): Effect.Effect<void> =>
  Effect.async((resume) => {
    const release = (): void => {
      forget();
      signal?.removeEventListener("abort", stop);
    };
    const stop = (): void => resume(Effect.sync(release));
    const forget = user.onEnd(stop);
    if (signal?.aborted) stop();
    else signal?.addEventListener("abort", stop);
    return Effect.sync(release);
  });

/** `api.runtime.agent`, but for its `session`. */
export const makeAgentRuntime: Effect.Effect<
  (user: RuntimeUser) => AgentRuntime,
  never,
  AgentEvents | Environment | HostConfig | ModuleLoader | Reporter | RunningHost
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const environment = yield* Environment;
  const events = yield* AgentEvents;
  const loader = yield* ModuleLoader;
  const reporter = yield* Reporter;
  const { call } = yield* RunningHost;

  const embed = Effect.fnUntraced(function* (user: RuntimeUser, parent: Parent, params: EmbeddedRunParams) {
    const given = yield* embeddedRequest(user.id, params);
    const runId = given.runId || crypto.randomUUID();
    warnOfIgnored(user, "agent.runEmbeddedAgent", params);
    const hear = async ({ stream, data, sessionKey }: AgentEvent): Promise<unknown> =>
      Promise.all([
        params.onAgentEvent?.({ stream, data: copyData(data), sessionKey }),
        stream === "assistant" && params.onPartialReply?.({ text: data.text, delta: data.delta }),
      ]);
    const complain = (thrown: unknown): void =>
      reporter.loggerFor(user.id).error(`A callback of runEmbeddedAgent threw: ${user.explain(thrown).message}`);
    const listen = () =>
      events.subscribe((event) => {
        if (event.runId === runId) user.launch(() => hear(event), event).catch(complain);
      });
    yield* Effect.acquireRelease(Effect.sync(listen), Effect.sync);

    const turns = yield* Turns;
    // The signal may come before the turn has been accepted.
    const abort = Effect.forever(Effect.zipRight(turns.abort({ runId }), Effect.sleep(10)));
    const result = yield* Effect.raceFirst(
      (yield* Subagents).embed(parent, { ...given, runId }),
      Effect.zipRight(stopOf(user, params.abortSignal), abort),
    );
    return result.error && result.status === "error" ? yield* Effect.fail(result.error) : runResultOf(result);
  }, Effect.scoped);

  return (user) => {
    const runEmbeddedAgent: AgentRuntime["runEmbeddedAgent"] = async (params) => {
      const parent = { plugin: user.plugin, origin: loader.currentRun() };
      params?.abortSignal?.throwIfAborted();
      const result = await call(embed(user, parent, params));
      for (const payload of result.payloads) await params.onBlockReply?.({ ...payload });
      return result;
    };
    return {
      ...agentResolvers,
      get defaults() {
        const [usual] = Either.getOrElse(chosenRefs(config.settings, { agentId: config.roster.defaultId }), () => []);
        return { provider: usual?.provider ?? "", model: usual?.id ?? "" };
      },
      resolveAgentDir: (given, agentId) => config.foldersOf(agentId ?? "", given).agentDir,
      resolveAgentWorkspaceDir: (given, agentId) => config.foldersOf(agentId ?? "", given).workspaceDir,
      ensureAgentWorkspace: async (params) => {
        const usual = config.foldersOf(config.roster.defaultId).workspaceDir;
        const dir = environment.resolvePath(environment.configDir, params?.dir || usual);
        await environment.makeFolder(dir);
        return { dir };
      },
      runEmbeddedAgent,
      runEmbeddedPiAgent: runEmbeddedAgent,
    };
  };
});
