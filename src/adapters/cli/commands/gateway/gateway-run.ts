import * as Effect from "effect/Effect";
import * as Runtime from "effect/Runtime";
import { type Problem, problemOf } from "../../../../domain/diagnostics/diagnostic.js";
import { ConfigError, GatewayError, RequiredPluginError } from "../../../../domain/errors.js";
import { FOR_RESTART } from "../../../../domain/gateway/stop.js";
import type { TrackedInstall } from "../../../../domain/installs/records.js";
import { baseOf } from "../../../../domain/ui/settings.js";
import type { HostServices, Ports } from "../../../../services/all.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { Lifecycle } from "../../../../services/host/lifecycle.js";
import { Reloads } from "../../../../services/host/reloads.js";
import { Reporter } from "../../../../services/host/reporter.js";
import { PluginCatalog } from "../../../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../../../services/plugins/plugins.js";
import type { ConfigDocument } from "../../../../services/ports/config-source.js";
import { serveGateway } from "../../../http/gateway.js";
import { gatewayHost } from "../../../presets/cli.js";
import { keepHeapCompact } from "../../compact-heap.js";
import { blameLivePlugins, type Invocation, runOn } from "../../invocation.js";
import { type ListenFlags, passwordOf } from "../../listen-flags.js";
import { Signals } from "../../signals.js";

export type RunFlags = ListenFlags & { readonly verbose?: boolean };

/** What one gateway leaves to the next in the same process. */
interface Legacy {
  readonly port: number;
  readonly inForce: ConfigDocument;
  readonly installs: ReadonlyArray<TrackedInstall>;
}

const cannotStart = (thrown: unknown): thrown is Problem =>
  thrown instanceof ConfigError || thrown instanceof RequiredPluginError || thrown instanceof GatewayError;

/** What a command that is a gateway and more has of its own. */
export interface GatewayKind {
  readonly host: typeof gatewayHost;
  /** Runs from when each gateway listens until it closes. */
  readonly alongside?: (url: string) => Effect.Effect<void, never, HostServices | Ports>;
}

/** Runs gateways one after another, until one is told to stop. */
export const runGateway = async (
  flags: RunFlags,
  invocation: Invocation,
  { host, alongside }: GatewayKind = { host: gatewayHost },
): Promise<void> => {
  const signals = new Signals(invocation);
  const options = { ...invocation.options, asGateway: true, logLevel: flags.verbose ? ("debug" as const) : undefined };

  /** With `setback`, the config could not be started from, and the one that was in force serves in its place. */
  const runOnce = async (before?: Legacy, setback?: Problem): Promise<Legacy | undefined> => {
    const password = passwordOf(flags);
    const startup = new AbortController();
    // Nobody is being served yet, so a plugin that is slow to load need not be waited for.
    const giveUp = (): void => startup.abort();
    signals.stop.addEventListener("abort", giveUp);

    const serve = Effect.gen(function* () {
      yield* blameLivePlugins(invocation);
      const config = yield* HostConfig;
      const lifecycle = yield* Lifecycle;
      const { log, incident } = yield* Reporter;
      const say = (message: string): void => log({ level: "info", source: "gateway", message });
      if (setback) {
        const message = `The restart failed, so the changes that need one are not in force: ${setback.message}`;
        incident({ ...problemOf(setback), level: "error", message });
      }
      const restart = yield* Effect.fork(lifecycle.restartRequested);
      // Clients know the free port that the first gateway was given.
      const wanted = (flags.port ?? config.settings.gateway?.port) === 0 ? before?.port : undefined;
      const { url, port } = yield* serveGateway({ ...flags, password, port: wanted ?? flags.port });
      signals.stop.removeEventListener("abort", giveUp);
      const runFork = Runtime.runFork(yield* Effect.runtime<never>());
      signals.onRestart = () =>
        config.settings.commands?.restart === false
          ? say("SIGUSR2 is ignored, since commands.restart is false.")
          : runFork(Effect.ignore(lifecycle.requestRestart("SIGUSR2")));
      const loaded = [...(yield* Plugins).current().outcomes.values()].filter(({ status }) => status === "loaded");
      say(`Listening on ${url}. Plugins loaded: ${loaded.length}.`);
      const base = baseOf(config.settings.gateway?.controlUi);
      if (base !== undefined) say(`Control UI: ${url}${base}/`);
      yield* keepHeapCompact;
      if (alongside) yield* Effect.forkScoped(alongside(url));

      const cause = yield* Effect.race(signals.stopped, restart);
      if (signals.stop.aborted) {
        say(`Stopping, on ${cause}.`);
        return yield* Effect.as(lifecycle.beginStop(), undefined);
      }
      say(`Restarting: ${cause}.`);
      yield* lifecycle.beginStop(FOR_RESTART);
      const installs = (yield* PluginCatalog).plugins.flatMap(({ install }) => install ?? []);
      return { port, inForce: (yield* Reloads).inForce(), installs };
    });

    try {
      const layer = host({ ...options, lastInstalls: before?.installs }, setback && before?.inForce);
      return await runOn(layer, serve, startup.signal);
    } catch (thrown) {
      if (signals.stop.aborted) return undefined;
      if (before && !setback && cannotStart(thrown)) return await runOnce(before, thrown);
      throw thrown;
    } finally {
      signals.stop.removeEventListener("abort", giveUp);
    }
  };

  let legacy = await runOnce();
  while (legacy && !signals.stop.aborted) legacy = await runOnce(legacy);
};
