import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { OpenClawPluginDefinition, PluginKind } from "../../domain/contract/api.js";
import type { PluginRuntime, SdkHost } from "../../domain/contract/runtime.js";
import type { ActionApi } from "../../domain/contract/sessions.js";
import { isText } from "../../domain/data.js";
import { about, type Problem } from "../../domain/diagnostics/diagnostic.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { removedImport } from "../../domain/plugins/gaps.js";
import type { Fault, Owner } from "../../domain/plugins/owner.js";
import type { Report } from "../../domain/registrations/snapshot.js";
import { messageOf } from "../../domain/text.js";
import { LateRoutes } from "../../services/gateway/late-routes.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { RunningHost } from "../../services/host/running-host.js";
import { HarnessTools } from "../../services/mcp/harness-tools.js";
import { Environment } from "../../services/ports/environment.js";
import { ModuleLoader, type ModuleSpace, type SdkObserver } from "../../services/ports/module-loader.js";
import { Discussions } from "../../services/sessions/discussions.js";
import { runDetached } from "../bridge/detached-work.js";
import { Disposal } from "../bridge/disposal.js";
import { dispose } from "../bridge/life-step.js";
import { Misses } from "../bridge/misses.js";
import { makeRuntimeMaker, type RuntimeNeeds } from "../runtime/runtime.js";
import { makeSdkParts } from "../runtime/sdk-host/parts.js";
import { type ActionNeeds, makeActionMaker } from "../workflow/actions.js";
import { MissingImports } from "./missing-imports.js";

/** One load of a plugin: its own modules, and its own view of the host. */
export interface Generation {
  readonly space: ModuleSpace;
  readonly runtime: PluginRuntime;
  readonly misses: Misses;
  readonly missing: MissingImports;
  readonly disposal: Disposal;
  readonly explain: (thrown: unknown) => Fault;
  /** Nothing once the generation has ended. */
  readonly actionsFor: (owner: Owner) => Partial<ActionApi> | undefined;
  /** The entry has the last word on a plugin's name, version and description. */
  readonly ownerFor: (definition: OpenClawPluginDefinition, kinds: ReadonlyArray<PluginKind>) => Owner;
}

const observerFor = (misses: Misses, missing: MissingImports, warn: (problem: Problem) => void): SdkObserver => ({
  missingImport: (name, location) => missing.note(name, location),
  missedLookup: (name) => misses.note(name),
  removedImport: (specifier) => warn(removedImport(specifier)),
});

export type GenerationNeeds =
  | ActionNeeds
  | Activity
  | Discussions
  | LateRoutes
  | ModuleLoader
  | RuntimeNeeds
  | Effect.Effect.Context<typeof makeSdkParts>;

export const makeGenerationOpener: Effect.Effect<
  (plugin: CatalogEntry, report: Report, code?: object) => Effect.Effect<Generation, never, Scope.Scope>,
  never,
  GenerationNeeds
> = Effect.gen(function* () {
  const environment = yield* Environment;
  const { file: configFile } = yield* HostConfig;
  const loader = yield* ModuleLoader;
  const activity = yield* Activity;
  const discussions = yield* Discussions;
  const lateRoutes = yield* LateRoutes;
  const reporter = yield* Reporter;
  const running = yield* RunningHost;
  const makeRuntime = yield* makeRuntimeMaker;
  const sdkParts = yield* makeSdkParts;
  const makeActions = yield* makeActionMaker;
  const directly: Owner["enter"] = (run, origin) => loader.within(origin, run);
  const stores = new Map<unknown, unknown>();

  return (plugin, report, code) =>
    Effect.gen(function* () {
      const { id, manifest, enablement } = plugin;
      const misses = new Misses();
      const warn = (problem: Problem): void => report(about(plugin, "warn", problem));
      const missing = new MissingImports(warn);
      const generation = Symbol(id);
      const launch: Owner["launch"] = (run, origin) => loader.within(origin, () => loader.enter(host, run));
      const explain = (thrown: unknown): Fault => ({
        ...space.trace(thrown),
        message: messageOf(thrown) + misses.hintFor(thrown),
      });
      const releases = new Set([(): void => lateRoutes.dropAll(generation)]);
      let actions: Partial<ActionApi> | undefined;
      let hasEnded = false;
      const onEnd = (release: () => void) => {
        if (hasEnded) release();
        else releases.add(release);
        return () => void releases.delete(release);
      };
      const channelRuntime = () => space.channelRuntime();
      const user = { id, source: plugin.source, generation, launch, explain, plugin, warn, onEnd, channelRuntime };
      const runtime = makeRuntime(user, misses);
      const host: SdkHost = {
        pluginId: id,
        runtime,
        env: environment.variables,
        configFile,
        stores,
        ...sdkParts,
        detach: (work) => runDetached(activity, generation, work),
        onDrain: (listener) => activity.onDrain(generation, listener),
        addRoute: (route) => lateRoutes.add(id, generation, route),
        scopedMcpTools: (params) => running.call(Effect.flatMap(HarnessTools, (tools) => tools.materialize(params))),
        addDiscussionProvider: (provider) => void onEnd(discussions.add(generation, provider)),
      };
      yield* Effect.addFinalizer(() =>
        Effect.sync(() => {
          hasEnded = true;
          for (const release of releases) release();
        }),
      );
      const rootDir = plugin.rootDir ?? environment.configDir;
      const space = yield* loader.open({ rootDir, host, observer: observerFor(misses, missing, warn), code });
      const disposal = new Disposal();
      yield* Effect.addFinalizer(() => dispose(reporter, user, disposal));
      return {
        space,
        runtime,
        misses,
        missing,
        disposal,
        explain,
        actionsFor: (owner) => {
          actions ??= makeActions(owner, user);
          return hasEnded ? undefined : actions;
        },
        ownerFor: (definition, kinds) => ({
          id,
          generation,
          name: [definition.name, manifest.name].find(isText) ?? id,
          version: [definition.version, manifest.version, plugin.packageVersion].find(isText),
          description: [definition.description, manifest.description].find(isText),
          source: plugin.source,
          origin: plugin.origin,
          manifest,
          kinds,
          explicitlyEnabled: enablement.enabled && enablement.explicit,
          holdsMemorySlot: plugin.slots.memory === id,
          hooks: plugin.entry.hooks ?? {},
          runtime,
          sdk: space.sdk,
          // What the loader loads has its SDK bound already.
          enter: "module" in plugin.code ? launch : directly,
          launch,
          explain,
        }),
      };
    });
});
