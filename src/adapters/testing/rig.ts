import { existsSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import * as Schema from "effect/Schema";
import type * as Scope from "effect/Scope";
import { Settings } from "../../domain/config/settings.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { getIn, type Path, setIn } from "../../domain/data.js";
import { formatDiagnostic, type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { LogRecord } from "../../domain/diagnostics/log-record.js";
import { ConfigError, PluginError } from "../../domain/errors.js";
import type { Candidate } from "../../domain/plugins/candidate.js";
import { catalogLayer } from "../../layers/host.js";
import { Stack } from "../../layers/stack.js";
import type { CatalogServices, Ports } from "../../services/all.js";
import { PluginSource } from "../../services/ports/plugin-source.js";
import { approverLayer } from "../approvals/approver.js";
import { environmentLayer, pathResolver } from "../config/environment.js";
import { timekeeperLayer } from "../cron/timekeeper.js";
import { findNamed, pluginSourceLayer } from "../discovery/layer.js";
import { packageStoreLayer } from "../installs/layer.js";
import { logSinkLayer } from "../log/layer.js";
import { isAdvice } from "../log/pretty.js";
import { writeToStderr } from "../log/stderr.js";
import { toolBridgeLayer } from "../mcp/bridge/layer.js";
import { mcpClientsLayer } from "../mcp/client/layer.js";
import { mediaAccessLayer } from "../media/layer.js";
import { type ConfigCell, memoryConfigLayer } from "../memory/config.js";
import { functionModelLayer, withFunctionModel } from "../model/function-model.js";
import { type Settle, settle } from "../presets/settle.js";
import { processesLayer } from "../processes/layer.js";
import { promptFilesLayer } from "../prompts/layer.js";
import { secretsLayer } from "../secrets/layer.js";
import { memoryStorage } from "../storage/memory.js";
import { telemetryExportLayer } from "../telemetry/layer.js";
import { StandingClock } from "./clock.js";
import { type ScriptedModel, scriptedModel } from "./model.js";
import { checkTest, inputsOf, type TestConfig, type TestOptions, type TestPlugins } from "./options.js";
import { sharedPorts } from "./shared-ports.js";

/** A call that a test leaves hanging must not hold its clean-up for the usual ten seconds. */
const DRAIN_MS = 1_000;

/** Else a handler that threw would go unseen, in a test that then fails for no clear reason. */
const printFaults = (record: LogRecord): void => {
  const isFault = record.level === "warn" || record.level === "error";
  if (isFault && !(record.diagnostic && isAdvice(record.diagnostic))) writeToStderr(record);
};

/** A host ignores the keys that it does not know, so the plugin would run on its defaults. */
const refuseSettingsIn = (config: OpenClawConfig, plugin: Candidate | undefined): void => {
  const keys = Object.keys(config);
  const isSetting = (key: string): boolean =>
    getIn(plugin?.manifest.configSchema, ["properties", key]) !== undefined && !Schema.is(Schema.keyof(Settings))(key);
  if (keys.length === 0 || !keys.every(isSetting)) return;
  throw new ConfigError({
    code: "request_invalid",
    message: `config is the host's whole config, and ${keys[0]} is a setting of the plugin's: use pluginConfig.`,
    fix: "Give the plugin's settings as pluginConfig.",
  });
};

/** Nothing changes on disk but through the test, so there is nothing to poll. */
const unwatched = Layer.map((context: Context.Context<PluginSource>) =>
  Context.make(PluginSource, { ...Context.get(context, PluginSource), stamp: undefined }),
);

/** All that a test's hosts stand on, and that outlasts a restart: the config, the store, the clock, the model and the log. */
export class Rig {
  /** The plugins that the test named, as they were found at first. */
  readonly plugins: ReadonlyArray<Candidate>;
  /** That of the plugin under test. */
  readonly pluginId: string;
  readonly ports: Layer.Layer<Ports>;
  readonly clock: StandingClock;
  readonly model: ScriptedModel;
  readonly logs: LogRecord[] = [];
  readonly stateDir: string;
  readonly settle: Settle = (effect, signal) => settle(Effect.withClock(effect, this.clock), signal);
  /** It is made only if a plugin writes there. */
  private readonly home = join(tmpdir(), `chela-test-${crypto.randomUUID()}`);
  private readonly config: ConfigCell = { value: {} };
  private pluginConfig: TestConfig["pluginConfig"];

  /** Throws for bad arguments, and for a plugin that is not there. */
  constructor(plugins: TestPlugins, options: TestOptions) {
    checkTest(plugins, options);
    const { log = printFaults, logLevel = "debug", now = Date.now(), tools, built } = options;
    const env = { PATH: process.env.PATH, HOME: this.home, ...options.env };
    const discovery = { plugins: inputsOf(plugins), tools, prefersSource: !built };
    const { model, answer } = scriptedModel(options.model ?? []);
    const hear = (record: LogRecord): void => {
      this.logs.push(record);
      log(record);
    };
    this.plugins = Either.getOrThrowWith(findNamed(discovery, pathResolver(env)), (error) => error);
    this.pluginId = this.plugins[0]?.manifest.id ?? "";
    this.clock = new StandingClock(Number(now));
    this.model = model;
    this.stateDir = join(this.home, "state");
    this.configure(options);
    this.ports = Stack.empty
      .add(environmentLayer({ config: {}, stateDir: this.stateDir, env }))
      .add(memoryConfigLayer(this.config, env))
      .add(memoryStorage())
      .add(functionModelLayer(answer))
      .add(logSinkLayer({ log: hear, logLevel }))
      .add(unwatched(pluginSourceLayer(discovery, this.plugins)))
      .add(sharedPorts)
      .add(processesLayer)
      .add(telemetryExportLayer)
      .add(secretsLayer)
      .add(mcpClientsLayer)
      .add(packageStoreLayer)
      .add(promptFilesLayer)
      .add(toolBridgeLayer)
      .add(mediaAccessLayer)
      .add(timekeeperLayer)
      .add(approverLayer(options))
      .toLayer();
  }

  /** Each of the two replaces what it was before. The named plugins may read conversations, unless the config says no. */
  configure({ config, pluginConfig }: TestConfig): void {
    if (config && !pluginConfig) refuseSettingsIn(config, this.plugins[0]);
    let next = config ?? this.config.value;
    const orDefault = (path: Path, value: unknown): void => {
      if (getIn(next, path) === undefined && value !== undefined) next = setIn(next, path, value);
    };
    const entries = this.plugins.map(({ manifest }) => ["plugins", "entries", manifest.id]);
    const own = [...(entries[0] ?? []), "config"];
    this.pluginConfig = pluginConfig ?? this.pluginConfig;
    if (pluginConfig) next = setIn(next, own, pluginConfig);
    else orDefault(own, this.pluginConfig);
    for (const entry of entries) orDefault([...entry, "hooks", "allowConversationAccess"], true);
    orDefault(["gateway", "drainTimeoutMs"], DRAIN_MS);
    this.config.value = withFunctionModel(next as OpenClawConfig);
  }

  /** Does `work` on a host that starts nothing, and closes that host. */
  onCatalog<A, E>(work: Effect.Effect<A, E, CatalogServices | Ports | Scope.Scope>, signal?: AbortSignal): Promise<A> {
    return this.settle(Effect.provide(Effect.scoped(work), Layer.provideMerge(catalogLayer, this.ports)), signal);
  }

  /** A host sets a broken plugin aside and goes on. If that is the plugin under test, the test has to hear why. */
  failure(problem: Problem): PluginError {
    const own = { ...problemOf(problem), pluginId: this.pluginId };
    return new PluginError({ ...own, message: formatDiagnostic(own) });
  }

  /** Call it once the last host has closed. */
  clearAway(): void {
    if (existsSync(this.home)) rmSync(this.home, { recursive: true, force: true });
  }
}
