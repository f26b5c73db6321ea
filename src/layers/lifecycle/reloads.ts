import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { changedPaths, formatPath, getIn, type Path, revertIn, sameData, startsWith } from "../../domain/data.js";
import {
  about,
  type Diagnostic,
  locatedMessage,
  type Problem,
  problemOf,
} from "../../domain/diagnostics/diagnostic.js";
import { ConfigError, ReloadFailed } from "../../domain/errors.js";
import type { Catalog, CatalogEntry } from "../../domain/plugins/catalog.js";
import { reasonNotToRun } from "../../domain/plugins/startup.js";
import { needsRestart, rulesIn } from "../../domain/reload/classes.js";
import { planReload, whyNotLoadable } from "../../domain/reload/plan.js";
import { Cron } from "../../services/cron/cron.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig, type Revision } from "../../services/host/host-config.js";
import { type ReloadResult, Reloads } from "../../services/host/reloads.js";
import { Reporter } from "../../services/host/reporter.js";
import { SetupPass } from "../../services/host/setup-pass.js";
import { Telemetry } from "../../services/host/telemetry.js";
import { McpConnections } from "../../services/mcp/mcp-connections.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../services/plugins/plugins.js";
import type { ConfigDocument } from "../../services/ports/config-source.js";
import { onBehalfOf } from "../bridge/host-work.js";
import { type ForgetNeeds, makeForgetPlugin } from "../sessions/forget-plugin.js";

const notApplied = (problem: Problem): Diagnostic => ({
  ...problemOf(problem),
  level: "error",
  // The cause may start with its place, which is then not given again.
  message: `${problem.message} The changed config is not in force.`,
});

const notReplaced = (plugin: CatalogEntry, problem: Problem): Diagnostic =>
  about(plugin, "error", {
    code: "reload_failed",
    message: `Not reloaded, so it serves as it was: ${locatedMessage(problem)}`,
    fix: problem.fix,
  });

const restartOwed = (paths: ReadonlyArray<Path>): Diagnostic => ({
  level: "warn",
  code: "restart_required",
  message: `These changes take effect at a restart: ${paths.slice(0, 10).map(formatPath).join(", ")}.`,
  fix: "Restart the gateway.",
});

/** One whose files have gone missing or are broken is not among them, since that may be mended. */
const switchedOffIn = (before: Catalog["plugins"], after: Catalog["plugins"]): ReadonlyArray<string> =>
  after
    .filter(({ enablement, problem }) => !enablement.enabled && !problem)
    .map(({ id }) => id)
    .filter((id) => before.some((plugin) => plugin.id === id && plugin.enablement.enabled));

const withoutChanges = (now: ConfigDocument, paths: ReadonlyArray<Path>, before: ConfigDocument): ConfigDocument => {
  const isTakenBack = ({ path }: { readonly path: Path }): boolean => paths.some((start) => startsWith(path, start));
  return {
    value: paths.reduce<unknown>((value, path) => revertIn(value, path, before.value), now.value) as OpenClawConfig,
    unresolved: [...now.unresolved.filter((one) => !isTakenBack(one)), ...before.unresolved.filter(isTakenBack)],
    locate: now.locate,
  };
};

export const reloadsLayer: Layer.Layer<
  Reloads,
  never,
  | Activity
  | Cron
  | ForgetNeeds
  | GatewayEvents
  | HostConfig
  | McpConnections
  | PluginCatalog
  | Plugins
  | Reporter
  | SetupPass
  | Telemetry
> = Layer.scoped(
  Reloads,
  Effect.gen(function* () {
    const activity = yield* Activity;
    const config = yield* HostConfig;
    const catalog = yield* PluginCatalog;
    const cron = yield* Cron;
    const events = yield* GatewayEvents;
    const mcp = yield* McpConnections;
    const plugins = yield* Plugins;
    const reporter = yield* Reporter;
    const setup = yield* SetupPass;
    const telemetry = yield* Telemetry;
    const forgetPlugin = yield* makeForgetPlugin;
    const scope = yield* Effect.scope;
    const reloading = yield* Effect.makeSemaphore(1);
    const atStart = config.revision;
    let awaitingRestart: ReadonlyArray<Path> = [];
    let generation = 1;
    const listeners = new Set<() => void>();

    /** Each reload's diagnostics take the place of the last one's. */
    let standing = catalog.diagnostics;
    const tell = (found: ReadonlyArray<Diagnostic>): void => {
      const told = new Set(standing.map(({ message }) => reporter.redact(message)));
      reporter.revise(({ message }) => told.has(message), found);
      standing = found;
    };

    /** A config that a start would refuse is refused here too, whole. */
    const prepare = (revision: Revision, found: Catalog) =>
      Effect.flatMap(setup.run({ revision, catalog: found }), (prepared) => {
        const refusal = reasonNotToRun(prepared.revision, prepared.catalog);
        return refusal ? Effect.fail(ConfigError.from(refusal)) : Effect.succeed(prepared);
      });

    const read = Effect.gen(function* () {
      const revision = yield* config.reread;
      return yield* prepare(revision, yield* catalog.survey(revision));
    });

    /** A restart that cannot use the config or the install records goes on with those in force. */
    const readInForce = Effect.gen(function* () {
      return yield* prepare(
        config.revision,
        yield* Effect.orElseSucceed(catalog.survey(config.revision), () => catalog),
      );
    });

    const rehearseRestart = Effect.gen(function* () {
      const found = (yield* Effect.orElse(read, () => readInForce)).catalog;
      for (const plugin of found.plugins)
        if (plugin.required && plugin.enablement.enabled) yield* plugins.rehearse(plugin);
    });

    const adopt = (revision: Revision, found: Catalog): void => {
      const rules = rulesIn(plugins.current().registry);
      const everything = revision.settings.gateway?.reload?.mode === "restart";
      const owed = changedPaths(config.revision.value, revision.value).filter(
        (path) => everything || needsRestart(path, rules),
      );
      // A change that has been taken back is owed nothing.
      awaitingRestart = [
        ...new Map([...awaitingRestart, ...owed].map((path) => [formatPath(path), path])).values(),
      ].filter((path) => !sameData(getIn(atStart.value, path), getIn(revision.value, path)));
      config.adopt(revision);
      catalog.adopt(found);
    };

    const reload = (forced: ReadonlyArray<string>) =>
      Effect.gen(function* () {
        yield* plugins.started;
        const prepared = yield* Effect.tapError(read, (error) =>
          Effect.sync(() => tell([...catalog.diagnostics, notApplied(error)])),
        );
        const switchedOff = switchedOffIn(catalog.plugins, prepared.catalog.plugins);
        adopt(prepared.revision, prepared.catalog);
        yield* telemetry.followConfig;
        const enabled = catalog.plugins.filter(({ enablement }) => enablement.enabled);
        yield* plugins.expect(enabled);

        const found = [...catalog.diagnostics, ...(awaitingRestart.length > 0 ? [restartOwed(awaitingRestart)] : [])];
        const problems = new Map(forced.map((id) => [id, whyNotLoadable(catalog.plugins, id)]));
        const pluginIds: string[] = [];
        const say = (message: string): void => reporter.log({ level: "info", source: "gateway", message });
        for (const step of planReload(
          plugins.current(),
          plugins.tried(),
          { enabled, config: config.revision.value },
          forced,
        )) {
          if ("unload" in step) {
            yield* plugins.unload(step.unload);
            pluginIds.push(step.unload);
            say(`Unloaded the plugin ${step.unload}.`);
            continue;
          }
          const { id } = step.load;
          const wasServing = plugins.current().outcomes.get(id)?.status === "loaded";
          const end = telemetry.begin("reload", id, id);
          const problem = yield* plugins.load(step.load);
          end?.(problem ? "error" : "ok");
          problems.set(id, problem);
          if (problem && wasServing) found.push(notReplaced(step.load, problem));
          if (problem) continue;
          pluginIds.push(id);
          say(`${wasServing ? "Reloaded" : "Loaded"} the plugin ${id}.`);
        }
        yield* Effect.forEach(switchedOff, forgetPlugin);
        tell(found);
        yield* mcp.followConfig;
        yield* cron.followConfig;
        if (pluginIds.length > 0) {
          generation += 1;
          events.publishHere({ event: "plugins.changed", payload: { generation, pluginIds }, scope: "operator.read" });
        }
        for (const listener of listeners) listener();

        for (const pluginId of forced) {
          const problem = problems.get(pluginId);
          if (!problem) continue;
          const message = `The plugin "${pluginId}" was not reloaded: ${locatedMessage(problem)}`;
          return yield* new ReloadFailed({ ...problemOf(problem), message, pluginId });
        }
        const restartRequired = awaitingRestart.length > 0;
        return { operationId: crypto.randomUUID(), generation, pluginIds, restartRequired } satisfies ReloadResult;
      });

    return {
      apply: (pluginIds = []) => activity.admit(onBehalfOf(scope, reloading.withPermits(1)(reload(pluginIds)))),
      subscribe: (listener) => {
        listeners.add(listener);
        return () => void listeners.delete(listener);
      },
      rehearseRestart: onBehalfOf(scope, reloading.withPermits(1)(rehearseRestart)),
      inForce: () => withoutChanges(config.revision, awaitingRestart, atStart),
    };
  }),
);
