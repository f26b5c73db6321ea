import * as Effect from "effect/Effect";
import * as ExecutionStrategy from "effect/ExecutionStrategy";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import { diagnosticSet } from "../../domain/diagnostics/diagnostic.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { lacksGuards } from "../../domain/plugins/guards.js";
import { commit } from "../../domain/registrations/commit.js";
import type { Pass } from "../../domain/registrations/modes.js";
import { registered } from "../../domain/registrations/registry.js";
import { emptySnapshot, type LoadOutcome } from "../../domain/registrations/snapshot.js";
import { Reporter } from "../../services/host/reporter.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { RegistrationModes } from "../../services/plugins/registration-modes.js";
import type { GenerationNeeds } from "./generation.js";
import { makePluginLoader } from "./load-plugin.js";

/** Some plugins register their guards in `full` mode alone. Where that can be told, tools do not run without them. */
const heldBackGuards = (plugin: CatalogEntry, pass: Pass, outcome: LoadOutcome): boolean =>
  pass === "tool-discovery" && outcome.status === "loaded" && lacksGuards(plugin, outcome.draft.guards);

export const registrationModesLayer: Layer.Layer<RegistrationModes, never, GenerationNeeds | PluginCatalog> =
  Layer.effect(
    RegistrationModes,
    Effect.gen(function* () {
      const catalog = yield* PluginCatalog;
      const { redact } = yield* Reporter;
      const loadOnce = yield* makePluginLoader;

      const load: RegistrationModes["Type"]["load"] = (plugin, pass, report, original) =>
        Effect.gen(function* () {
          const scope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential);
          const outcome = yield* loadOnce(plugin, pass, report, original).pipe(
            Effect.filterOrElse(
              (first) => !heldBackGuards(plugin, pass, first),
              () => loadOnce(plugin, "full", report, original),
            ),
            Scope.extend(scope),
            Effect.catchAll((problem) => Effect.succeed<LoadOutcome>({ status: "error", problem })),
          );
          if (outcome.status !== "loaded") yield* Scope.close(scope, Exit.void);
          return outcome;
        });

      const extend: RegistrationModes["Type"]["extend"] = (before, plugin, pass, report) =>
        Effect.map(load(plugin, pass, report), (outcome) => commit(before, plugin, outcome, report, redact));

      const snapshot: RegistrationModes["Type"]["snapshot"] = (pass, include = () => true) =>
        Effect.gen(function* () {
          const diagnostics = diagnosticSet();
          const plugins = catalog.plugins.filter((plugin) => plugin.enablement.enabled && include(plugin));
          yield* Effect.forEach(plugins, (plugin) => Effect.ignore(catalog.configOf(plugin)), { discard: true });
          const loaded = yield* Effect.reduce(plugins, emptySnapshot, (soFar, plugin) =>
            extend(soFar, plugin, pass, diagnostics.add),
          );
          return { ...loaded, diagnostics: diagnostics.all };
        });

      const loadIn: RegistrationModes["Type"]["loadIn"] = (mode, include = () => true) =>
        Effect.map(
          snapshot(mode, ({ id }) => include(id)),
          ({ registry, outcomes, diagnostics }) => ({
            plugins: [...outcomes].map(([id, { status }]) => ({ id, status })),
            registrations: (method) =>
              registered(registry, method).map(({ owner, args }) => ({ pluginId: owner.id, args })),
            diagnostics,
          }),
        );

      return { load, extend, snapshot, loadIn };
    }),
  );
