import * as Context from "effect/Context";
import { formatDiagnostic, problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { LogRecord } from "../../domain/diagnostics/log-record.js";
import { PluginError } from "../../domain/errors.js";
import { filledListOf, string, where } from "../../domain/shape.js";
import { hostLayerHeardBy } from "../../layers/host.js";
import { Stack } from "../../layers/stack.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { configCheck } from "../presets/argument-checks.js";
import { type OpenHost, openHost } from "../presets/promise-core.js";
import { type Host, wholeHost } from "../presets/promise-host.js";
import { type HeardEvent, serveInProcess, type TestGateway, testClient } from "./gateway.js";
import type { ScriptedModel } from "./model.js";
import { checkChanges, type TestConfig, type TestOptions, type TestPlugins } from "./options.js";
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
  /** Changes the config of the running host, which reloads what that affects. */
  configure(changes: TestConfig): Promise<void>;
  /** Closes the host and starts another, with all that was stored. */
  restart(changes?: TestConfig): Promise<void>;
}

interface Running {
  readonly open: OpenHost;
  readonly host: Host;
  readonly gateway: TestGateway;
}

const checkWords = configCheck({ args: filledListOf(string) });

const checkSpan = configCheck({
  ms: where((ms) => Number.isFinite(ms) && Number(ms) >= 0, "must be a number of milliseconds, from 0 up"),
});

/** A host sets a broken plugin aside and goes on. If that is the plugin under test, the test has to hear why. */
const failureIn = ({ services }: OpenHost, { plugins }: Rig): PluginError | undefined => {
  const pluginId = plugins[0]?.manifest.id ?? "";
  const outcome = Context.get(services, Plugins).current().outcomes.get(pluginId);
  if (outcome?.status !== "error") return undefined;
  const problem = { ...problemOf(outcome.problem), pluginId };
  return new PluginError({ ...problem, message: formatDiagnostic(problem) });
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
  const close = (): Promise<void> => running.open.close().finally(() => rig.clearAway());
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
    workers: following(({ workers }) => workers),
    diagnostics: () => running.host.diagnostics(),
    listen: (options) => running.host.listen(options),
    call: (...args) => running.gateway.call(...args),
    fetch: (...args) => running.gateway.fetch(...args),
    model: rig.model,
    clock: {
      now: () => rig.clock.unsafeCurrentTimeMillis(),
      advance: async (ms) => {
        checkSpan(ms);
        await advance(running.open, rig.clock, ms);
      },
    },
    logs: rig.logs,
    events,
    stateDir: rig.stateDir,
    cli: async (...args) => {
      checkWords(args);
      return (await import("./cli.js")).runCli(rig, args);
    },
    idle: () => idle(running.open),
    configure: async (changes) => {
      checkChanges(changes);
      rig.configure(changes);
      await running.host.plugins.reload();
    },
    restart: async (changes = {}) => {
      checkChanges(changes);
      await running.open.close();
      rig.configure(changes);
      running = await start(rig, events);
    },
    close,
    [Symbol.asyncDispose]: close,
  };
  return { host, open: () => running.open };
};

/** Resolves once the services have started and `gateway_start` has been heard. It rejects if the first plugin cannot be loaded. */
export const createTestHost = async (plugin: TestPlugins, options: TestOptions = {}): Promise<TestHost> =>
  (await openTestHost(new Rig(plugin, options))).host;
