import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import {
  baseArgsOf,
  type CliSession,
  commandLineOf,
  nativeModelId,
  systemPromptWay,
  withFlags,
} from "../../../domain/agent-runtimes/cli-command.js";
import { CliConfig, environmentOf, silenceLimitMs } from "../../../domain/agent-runtimes/cli-config.js";
import { MCP_MODES, mcpNameOf, TOKEN_VARIABLE } from "../../../domain/agent-runtimes/cli-mcp.js";
import type { CliOutput, OutputListener } from "../../../domain/agent-runtimes/cli-output.js";
import { enforcementOf } from "../../../domain/agent-runtimes/restriction.js";
import type {
  CliBackendExecutionMode,
  CliBackendPreparedExecution,
  CliBackendPrepareExecutionContext,
} from "../../../domain/contract/agent-runtimes.js";
import { formatIssues, fromJson, isText } from "../../../domain/data.js";
import { decode, Strings } from "../../../domain/decode.js";
import { about } from "../../../domain/diagnostics/diagnostic.js";
import { refOf } from "../../../domain/models/choice.js";
import { ModelError } from "../../../domain/models/model.js";
import { rewriteWith } from "../../../domain/turns/transforms.js";
import type { TurnRequest } from "../../../domain/turns/turn.js";
import type { BridgedTools } from "../../../services/ports/tool-bridge.js";
import type { RuntimeStep } from "../../../services/turns/agent-runtimes.js";
import { endStep } from "../../bridge/life-step.js";
import type { Parts } from "../parts.js";
import { ask, type Backend, failure } from "./plugin.js";
import { orNotStarted, supervise, Watchdog } from "./supervise.js";

/** One run of a backend's program. */
export interface Job
  extends Pick<TurnRequest, "images" | "thinking" | "timeoutMs">,
    Partial<Pick<OutputListener, "onDelta" | "onEvent">> {
  readonly mode: CliBackendExecutionMode;
  readonly session: CliSession;
  readonly prompt: string;
  readonly systemPrompt?: string;
  /** Set if it may use these tools of the host's, and none of its own. */
  readonly allowed?: ReadonlyArray<string>;
  readonly offer?: BridgedTools;
}

const SECRET_NAME = /key|token|secret|password|credential/i;

/** Opens the bridge, and gives what points the program to it. */
const bridgeFor = Effect.fnUntraced(function* (parts: Parts, backend: Backend, offer: BridgedTools) {
  const { bundleMcpMode = "claude-config-file" } = backend.plugin;
  const { file, variable, flags } = MCP_MODES[bundleMcpMode];
  const endpoint = yield* orNotStarted(backend, parts.bridge.open(offer));
  const earlier = variable && environmentOf(parts.environment.variables, [backend.config])[variable];
  // An administrator's settings may restrict the program, so they are carried over.
  const existing = earlier
    ? yield* Effect.mapError(parts.files.read(earlier), (why) => new ModelError(why))
    : undefined;
  const settings = fromJson(existing ?? "{}");
  if (settings === undefined) return yield* failure(backend, "cli_backend_invalid", `has no JSON in ${earlier}`);
  const text = file && JSON.stringify(file(endpoint, settings));
  const path = text ? yield* orNotStarted(backend, parts.processes.stage("mcp.json", { text })) : "";
  return {
    flags: flags?.(endpoint, path) ?? [],
    env: { [TOKEN_VARIABLE]: endpoint.token, ...(variable && { [variable]: path }) },
  };
});

/** Its clean-up runs when the scope closes, or as soon as it is known if the host has stopped waiting by then. */
const prepare = Effect.fnUntraced(function* (
  parts: Parts,
  backend: Backend,
  context: CliBackendPrepareExecutionContext,
) {
  const { owner, plugin } = backend;
  let prepared = undefined as CliBackendPreparedExecution | null | undefined;
  if (!owner) return undefined;
  yield* Effect.addFinalizer(() => endStep(parts.reporter, owner, "cleanup()", () => prepared?.cleanup?.()));
  yield* ask(parts, backend, "prepareExecution", async (signal) => {
    const given = await plugin.prepareExecution?.(context);
    if (signal.aborted) await given?.cleanup?.();
    else prepared = given;
  });
  if (prepared?.execute) {
    const message = "Its own transport, execute, is not used: Chela starts the backend's command itself.";
    const problem = { code: "runtime_lacks_feature", message, fix: "See that the command works alone." } as const;
    parts.reporter.report(about(owner, "warn", problem, "prepareExecution()"));
  }
  return prepared;
});

/** The arguments and variables as the plugin leaves them. It fails if a restriction would not hold. */
const settle = Effect.fnUntraced(function* (parts: Parts, backend: Backend, job: Job, offer?: BridgedTools) {
  const { agentId, config, contextTokenBudget, plugin, ref } = backend;
  const { allowed, mode: executionMode, session } = job;
  const enforcement = allowed ? enforcementOf(plugin, executionMode === "side-question") : "needless";
  const refusal = failure(backend, "runtime_cannot_restrict", "cannot turn its own tools off, as this run requires");
  if (!enforcement) return yield* refusal;

  const bridged = offer && (yield* bridgeFor(parts, backend, offer));
  const toolAvailability = allowed && { native: [], mcp: allowed.map(mcpNameOf), openClaw: [...allowed] };
  const context = {
    ...parts.config.foldersOf(agentId),
    config: parts.config.current(),
    provider: backend.id,
    modelId: ref.id,
    thinkingLevel: job.thinking,
    executionMode,
    ...(plugin.nativeToolMode === "selectable" && toolAvailability && { toolAvailability }),
  };
  const prepared = yield* prepare(parts, backend, { ...context, contextTokenBudget, env: { ...bridged?.env } });
  if (enforcement === "prepare-execution" && prepared?.toolAvailabilityEnforced !== true) return yield* refusal;
  const baseArgs = withFlags(baseArgsOf(config, session), bridged?.flags ?? []);
  const resolved = yield* ask(parts, backend, "resolveExecutionArgs", () =>
    plugin.resolveExecutionArgs?.({ ...context, useResume: session.useResume, baseArgs: [...baseArgs] }),
  );
  if (enforcement === "execution-args" && !resolved) return yield* refusal;

  const read = Either.all({
    baseArgs: decode(Strings, resolved ?? baseArgs),
    added: decode(CliConfig, { env: prepared?.env, clearEnv: prepared?.clearEnv }),
  });
  if (Either.isLeft(read)) {
    return yield* failure(
      backend,
      "cli_backend_invalid",
      `got no use of its plugin's hooks: ${formatIssues(read.left)}`,
    );
  }
  const layers = [config, { env: bridged?.env }, read.right.added];
  const secrets = layers.flatMap(({ env = {} }) => Object.entries(env).filter(([name]) => SECRET_NAME.test(name)));
  yield* Effect.acquireRelease(
    Effect.sync(() => parts.reporter.concealWhile(secrets.map(([, value]) => value))),
    (release) => Effect.sync(release),
  );
  return { baseArgs: read.right.baseArgs, env: environmentOf(parts.environment.variables, layers), prepared };
});

const systemPromptFor = Effect.fnUntraced(function* (parts: Parts, backend: Backend, job: Job, workspaceDir: string) {
  const { agentId, config, id: provider, plugin, ref } = backend;
  const way = systemPromptWay(config, job.session);
  if (!way || !job.systemPrompt) return undefined;
  const context = { config: parts.config.current(), workspaceDir, agentId, provider, modelId: ref.id };
  const { systemPrompt } = job;
  const changed = yield* ask(parts, backend, "transformSystemPrompt", () =>
    plugin.transformSystemPrompt?.({ ...context, modelDisplay: refOf(ref), systemPrompt }),
  );
  const text = (rewriteWith(plugin.textTransforms?.input) ?? String)(
    typeof changed === "string" ? changed : systemPrompt,
  );
  return way === "arg"
    ? { text }
    : { path: yield* orNotStarted(backend, parts.processes.stage("system-prompt.md", { text })) };
});

const inLane = ({ lanes }: Parts, { id, config }: Backend): (<A>(work: RuntimeStep<A>) => RuntimeStep<A>) => {
  if (!config.serialize) return (work) => work;
  const lane = lanes.get(id) ?? Effect.unsafeMakeSemaphore(1);
  lanes.set(id, lane);
  return lane.withPermits(1);
};

const launch = Effect.fnUntraced(function* (parts: Parts, backend: Backend, job: Job) {
  const { config, plugin, ref } = backend;
  const { session, offer } = job;
  const { workspaceDir: cwd } = parts.config.foldersOf(backend.agentId);
  yield* orNotStarted(
    backend,
    Effect.tryPromise({ try: () => parts.environment.makeFolder(cwd), catch: (error) => error }),
  );
  const watchdog = new Watchdog(parts.clock, silenceLimitMs(config, session.useResume, job.timeoutMs ?? 0));
  const patient = offer && { ...offer, call: watchdog.excusing(offer.call) };
  const { baseArgs, env, prepared } = yield* settle(parts, backend, job, patient);

  const imagePaths = yield* Effect.forEach(job.images ?? [], ({ data: base64, mimeType }) => {
    const name = `image.${/^image\/([a-z0-9]{1,8})\b/i.exec(mimeType)?.[1] ?? "bin"}`;
    return orNotStarted(
      backend,
      parts.processes.stage(name, { base64 }, config.imagePathScope === "workspace" ? cwd : undefined),
    );
  });
  const aliased = nativeModelId(config, ref.id);
  const modelId = yield* ask(parts, backend, "resolveModelId", () => plugin.resolveModelId?.({ modelId: aliased }));
  const [input = String, output] = (["input", "output"] as const).map((way) =>
    rewriteWith(plugin.textTransforms?.[way]),
  );
  const line = commandLineOf(config, {
    baseArgs,
    session,
    modelId: isText(modelId) ? modelId : aliased,
    prompt: input(job.prompt),
    systemPrompt: yield* systemPromptFor(parts, backend, job, cwd),
    imagePaths,
  });

  const program = { ...line, command: config.command?.trim() ?? "", cwd, env };
  const { onDelta, onEvent = () => {} } = job;
  const listener = { onDelta: (!output && onDelta) || (() => {}), onEvent };
  const said = yield* inLane(
    parts,
    backend,
  )(
    Effect.zipRight(
      ask(parts, backend, "beforeExecution", () => prepared?.beforeExecution?.()),
      supervise(parts, backend, program, { useResume: session.useResume, listener, watchdog }),
    ),
  );
  return { ...said, text: (output ?? String)(said.text) };
}, Effect.scoped);

/** However it ends, no process, file or listener is left, and the plugin's clean-up has run. */
export const execute = (parts: Parts, backend: Backend, job: Job): RuntimeStep<CliOutput & { readonly raw: string }> =>
  backend.owner
    ? parts.activity.using(backend.owner.generation, launch(parts, backend, job))
    : launch(parts, backend, job);
