import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { resolveSession } from "../../../../domain/config/agents.js";
import { formatIssues } from "../../../../domain/data.js";
import { locatedMessage, type Problem } from "../../../../domain/diagnostics/diagnostic.js";
import type { CatalogEntry } from "../../../../domain/plugins/catalog.js";
import type { Caller } from "../../../../domain/tools/call.js";
import { Activity } from "../../../../services/host/activity.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { Lifecycle } from "../../../../services/host/lifecycle.js";
import { Reporter } from "../../../../services/host/reporter.js";
import { PluginCatalog } from "../../../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../../../services/plugins/plugins.js";
import { serveStdio } from "../../../mcp/server/stdio.js";
import { toolServerHost } from "../../../presets/tool-server-host.js";
import { CliError } from "../../command-line.js";
import { keepHeapCompact } from "../../compact-heap.js";
import { blameLivePlugins, type Invocation, runOn } from "../../invocation.js";
import { type ListenFlags, passwordOf } from "../../listen-flags.js";
import { Signals } from "../../signals.js";
import { NO_PLUGINS } from "../plugins/text.js";
import { fetchPlugins, readPluginConfigs } from "./serve-plugins.js";

export interface ServeFlags extends ListenFlags {
  readonly agent?: string;
  readonly http?: boolean;
  readonly pluginConfig?: ReadonlyArray<string>;
  readonly sessionKey?: string;
  readonly verbose?: boolean;
}

const HTTP_ONLY = ["port", "bind", "auth", "token", "password", "passwordFile"] as const;

const checkCaller = (caller: Caller): Effect.Effect<unknown, CliError, HostConfig> =>
  Effect.flatMap(HostConfig, ({ roster }) =>
    Either.mapLeft(resolveSession(roster, caller), (issue) => {
      const message = `${formatIssues([issue])}.`;
      return new CliError({ code: "request_invalid", message, fix: "Correct --agent or --session-key." });
    }),
  );

const cannotServe = ({ id }: CatalogEntry, problem: Problem): CliError =>
  new CliError({
    code: problem.code,
    message: `The plugin "${id}" cannot serve: ${locatedMessage(problem)}`,
    fix:
      problem.code === "plugin_config_invalid"
        ? `Give its settings with --plugin-config '${id}={"key": "value"}', or in the config.`
        : problem.fix,
  });

/** A client shows a server that fails to start, and hides the log of one that merely has no tools. */
const checkNamedPlugins = Effect.gen(function* () {
  const catalog = yield* PluginCatalog;
  const { redact } = yield* Reporter;
  const { outcomes } = (yield* Plugins).current();
  for (const plugin of catalog.plugins.filter(({ handedIn }) => handedIn)) {
    const refuse = (problem: Problem): CliError =>
      cannotServe(plugin, { ...problem, code: problem.code, message: redact(problem.message) });
    const { enablement } = plugin;
    if (!enablement.enabled)
      return yield* refuse({ code: "plugin_not_allowed", message: `${enablement.reason}.`, fix: enablement.fix });
    yield* Effect.mapError(catalog.configOf(plugin), refuse);
    const outcome = outcomes.get(plugin.id);
    if (outcome?.status === "error") return yield* refuse(outcome.problem);
  }
});

/**
 * It may share its state with a gateway, so it leaves to that one all that is owed once: cron, heartbeats, the recovery
 * of turns, and telling plugins that a gateway listens.
 */
export const serveMcp = async (flags: ServeFlags, invocation: Invocation): Promise<void> => {
  if (!flags.http && HTTP_ONLY.some((name) => flags[name] !== undefined)) {
    const message = "The flags for a port and its auth do nothing over standard input.";
    throw new CliError({ code: "request_invalid", message, fix: "Add --http, or leave them out." });
  }
  const password = passwordOf(flags);
  const configs = await readPluginConfigs(flags.pluginConfig ?? []);
  const caller: Caller = { agentId: flags.agent, sessionKey: flags.sessionKey };
  const signals = new Signals(invocation);
  const startup = new AbortController();
  const giveUp = (): void => startup.abort();
  signals.stop.addEventListener("abort", giveUp);

  const serve = Effect.gen(function* () {
    yield* blameLivePlugins(invocation);
    yield* checkCaller(caller);
    yield* checkNamedPlugins;
    const lifecycle = yield* Lifecycle;
    const { log } = yield* Reporter;
    const say = (message: string): void => log({ level: "info", source: "mcp", message });

    const declared = Object.keys((yield* HostConfig).settings.mcp?.servers ?? {});
    if ((yield* PluginCatalog).plugins.length === 0 && declared.length === 0)
      log({ level: "warn", source: "mcp", message: `There are no tools to serve. ${NO_PLUGINS}` });

    let hungUp: Effect.Effect<string> = Effect.never;
    if (flags.http) {
      const { serveHttp } = yield* Effect.promise(() => import("../../../mcp/server/http.js"));
      say(`Serving MCP on ${(yield* serveHttp({ ...flags, password }, caller)).url}.`);
    } else {
      const { ended } = yield* serveStdio(process.stdin, (text) => invocation.terminal.raw(text), caller);
      hungUp = Effect.as(ended, "the end of input");
      say("Serving MCP on standard input and output.");
    }
    signals.stop.removeEventListener("abort", giveUp);
    yield* Effect.forkScoped(lifecycle.watch);
    yield* keepHeapCompact;

    say(`Stopping, on ${yield* Effect.race(signals.stopped, hungUp)}.`);
    // While the transports are still open, so that each call under way gets its answer.
    yield* (yield* Activity).settle;
  });

  try {
    const options = {
      ...invocation.options,
      plugins: await fetchPlugins(invocation, startup.signal),
      asGateway: true,
      logLevel: flags.verbose ? ("debug" as const) : undefined,
    };
    await runOn(toolServerHost(options, configs), serve, startup.signal);
  } catch (thrown) {
    if (!startup.signal.aborted) throw thrown;
  }
};
