import { mkdirSync } from "node:fs";
import * as Context from "effect/Context";
import type { LogRecord } from "../../domain/diagnostics/log-record.js";
import { HostUnavailable, type PluginError } from "../../domain/errors.js";
import { filledListOf, string, where } from "../../domain/shape.js";
import { hostLayerHeardBy } from "../../layers/host.js";
import { Stack } from "../../layers/stack.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { configCheck } from "../presets/argument-checks.js";
import { type OpenHost, openHost } from "../presets/promise-core.js";
import { type Host, wholeHost } from "../presets/promise-host.js";
import { type HeardEvent, type ServedGateway, serveInProcess, type TestGateway, testClient } from "./gateway.js";
import type { ScriptedModel } from "./model.js";
import { oneAtATime } from "./one-at-a-time.js";
import { checkChanges, checkOnlyTestOptions, type TestConfig, type TestOptions, type TestPlugins } from "./options.js";
import type { Output } from "./output.js";
import { advance, idle } from "./passing-time.js";
import { Rig } from "./rig.js";

/** The real host, on a store and a config in memory, with a scripted model and a clock that stands still. */
export interface TestHost extends Host, TestGateway {
  readonly model: ScriptedModel;
  /** The host's own time: that of its time limits, cron jobs, leases and stored entries. Plugins' timers are not on it. */
  readonly clock: {
    now(): number;
    /** Moves it on, and does all that falls due on the way, in order. */
    advance(ms: number): Promise<void>;
  };
  /** All that has been logged, at any level, oldest first. */
  readonly logs: ReadonlyArray<LogRecord>;
  /** What the gateway has sent to its clients, such as services' events. */
  readonly events: ReadonlyArray<HeardEvent>;
  /** A scratch folder, which closing removes. */
  readonly stateDir: string;
  /** Runs a plugin's CLI command, given its words. It rejects with whatever the command throws. */
  cli(...args: ReadonlyArray<string>): Promise<Readonly<Output>>;
  /** Resolves once no call, turn, observer hook or detached work is under way. */
  idle(): Promise<void>;
  /** Changes the config of the running host, which reloads what that affects. It rejects if the plugin cannot take the change. */
  configure(changes: TestConfig): Promise<void>;
  /** Closes the host and starts another, with all that was stored. */
  restart(changes?: TestConfig): Promise<void>;
}

interface Running {
  readonly open: OpenHost;
  readonly host: Host;
  readonly gateway: ServedGateway;
}

const checkWords = configCheck({ args: filledListOf(string) });

const checkSpan = configCheck({
  ms: where((ms) => Number.isFinite(ms) && Number(ms) >= 0, "must be a number of milliseconds, from 0 up"),
});

const failureIn = ({ services }: OpenHost, rig: Rig): PluginError | undefined => {
  const outcome = Context.get(services, Plugins).current().outcomes.get(rig.pluginId);
  return outcome?.status === "error" ? rig.failure(outcome.problem) : undefined;
};

/** A test may switch its plugin off in so many words. Any other way is a side effect of its config. */
const whyDisabled = ({ services }: OpenHost, rig: Rig): PluginError | undefined => {
  const { enablement, entry } =
    Context.get(services, PluginCatalog).plugins.find(({ id }) => id === rig.pluginId) ?? {};
  if (!enablement || enablement.enabled || entry?.enabled === false) return undefined;
  return rig.failure({
    code: "request_invalid",
    message: `It is disabled: ${enablement.reason}.`,
    fix: enablement.fix,
  });
};

const start = async (rig: Rig, events: HeardEvent[]): Promise<Running> => {
  const open = await openHost(
    Stack.empty
      .add(rig.ports)
      .add(hostLayerHeardBy([testClient(events)]))
      .toLayer(),
    rig.settle,
  );
  const failure = failureIn(open, rig);
  if (failure) {
    await open.close();
    throw failure;
  }
  const host = wholeHost(open);
  return { open, host, gateway: await serveInProcess(open, host) };
};

/** For the contract suites, which also need the services behind a test host. */
export const openTestHost = async (rig: Rig): Promise<{ readonly host: TestHost; readonly open: () => OpenHost }> => {
  const events: HeardEvent[] = [];
  let running = await start(rig, events).catch((thrown) => {
    rig.clearAway();
    throw thrown;
  });
  let closing: Promise<void> | undefined;
  const mustBeOpen = (): void => {
    if (closing) throw new HostUnavailable("host_closed");
  };
  /** Two restarts at once would leave a host that nobody closes. */
  const queued = oneAtATime();
  const inTurn = (change: () => Promise<void>): Promise<void> =>
    queued(() => {
      mustBeOpen();
      return change();
    });
  let commands: AbortController | undefined;
  const close = (): Promise<void> => {
    commands?.abort(new HostUnavailable("host_closed"));
    // A restart that is under way may yet put another host in this one's place.
    closing ??= Promise.allSettled([running.open.close(), queued(async () => {})])
      .then(() => running.open.close())
      .finally(() => rig.clearAway());
    return closing;
  };
  /** Each method goes to the host that runs when it is called, so one that was taken apart outlasts a restart. */
  const following = <Part extends object>(pick: (host: Host) => Part): Part =>
    Object.fromEntries(
      Object.keys(pick(running.host)).map((name) => [
        name,
        (...args: unknown[]) => Reflect.apply(Reflect.get(pick(running.host), name) as () => unknown, undefined, args),
      ]),
    ) as Part;

  const host: TestHost = {
    tools: following(({ tools }) => tools),
    chat: following(({ chat }) => chat),
    runs: following(({ runs }) => runs),
    hooks: following(({ hooks }) => hooks),
    plugins: following(({ plugins }) => plugins),
    mcp: following(({ mcp }) => mcp),
    channels: following(({ channels }) => channels),
    workers: following(({ workers }) => workers),
    realtime: following(({ realtime }) => realtime),
    diagnostics: () => running.host.diagnostics(),
    listen: (options) => running.host.listen(options),
    call: (...args) => running.gateway.call(...args),
    fetch: (...args) => running.gateway.fetch(...args),
    model: rig.model,
    clock: {
      now: () => rig.clock.unsafeCurrentTimeMillis(),
      advance: async (ms) => {
        checkSpan(ms);
        mustBeOpen();
        await running.gateway.delivered();
        await advance(running.open, rig.clock, ms);
      },
    },
    logs: rig.logs,
    events,
    get stateDir() {
      if (!closing) mkdirSync(rig.stateDir, { recursive: true, mode: 0o700 });
      return rig.stateDir;
    },
    cli: async (...args) => {
      checkWords(args);
      mustBeOpen();
      commands ??= new AbortController();
      return (await import("./cli.js")).runCli(rig, args, commands.signal);
    },
    idle: () => running.gateway.delivered().then(() => idle(running.open)),
    configure: async (changes) => {
      checkChanges(changes);
      await inTurn(async () => {
        rig.configure(changes);
        await running.host.plugins.reload();
        const refused = (await running.host.diagnostics()).find(
          ({ code, pluginId }) => code === "reload_failed" && pluginId === rig.pluginId,
        );
        const failure = refused ? rig.failure(refused) : failureIn(running.open, rig);
        if (failure) throw failure;
      });
    },
    restart: async (changes = {}) => {
      checkChanges(changes);
      await inTurn(async () => {
        await running.open.close();
        mustBeOpen();
        rig.configure(changes);
        running = await start(rig, events);
      });
    },
    close,
    [Symbol.asyncDispose]: close,
  };
  return { host, open: () => running.open };
};

/** Resolves once the services have started and `gateway_start` has been heard. It rejects if the first plugin is broken or disabled. */
export const createTestHost = async (plugin: TestPlugins, options: TestOptions = {}): Promise<TestHost> => {
  checkOnlyTestOptions(options);
  const rig = new Rig(plugin, options);
  const { host, open } = await openTestHost(rig);
  const disabled = whyDisabled(open(), rig);
  if (!disabled) return host;
  await host.close();
  throw disabled;
};
