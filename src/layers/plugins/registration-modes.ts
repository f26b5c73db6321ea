import * as Effect from "effect/Effect";
import * as ExecutionStrategy from "effect/ExecutionStrategy";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import { about, diagnosticSet, type Problem } from "../../domain/diagnostics/diagnostic.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { absentPolicy, lacksGuards, unannouncedGuard } from "../../domain/plugins/guards.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { inactiveProblem, labelOf, whyInactive } from "../../domain/registrations/judge.js";
import type { Pass } from "../../domain/registrations/modes.js";
import { admit } from "../../domain/registrations/registry.js";
import { emptySnapshot, type Report, type Snapshot, withOutcome } from "../../domain/registrations/snapshot.js";
import { rowFor } from "../../domain/registrations/table.js";
import { PluginCatalog } from "../../services/plugin-catalog.js";
import { RegistrationModes } from "../../services/registration-modes.js";
import { Reporter } from "../../services/reporter.js";
import type { GenerationNeeds } from "./generation.js";
import { type Loaded, makePluginLoader } from "./load-plugin.js";

type Drafted = Extract<Loaded, { status: "drafted" }>;

const commit = (before: Snapshot, plugin: CatalogEntry, { owner, draft, files }: Drafted, report: Report): Snapshot => {
  const { registry, refused } = admit(before.registry, draft.registrations);
  let unguarded = draft.refusedGuard ?? absentPolicy(plugin, draft.registrations);
  const unannounced = unannouncedGuard(plugin, draft.guards);
  if (unannounced) report(about(owner, "warn", unannounced));
  draft.caveats.forEach(report);
  for (const registration of draft.registrations) {
    const { guards, restricts } = rowFor(registration.method);
    const label = labelOf(registration.calledAs, registration.names);
    const refusal = refused.find((entry) => entry.registration === registration)?.problem;
    const inactive = whyInactive(registration);
    if (refusal) {
      report(about(owner, "error", refusal, label));
      if (guards?.(registration.args[0])) unguarded ??= refusal;
    } else if (inactive && restricts) {
      const message = `${label} restricts access, and cannot be enforced: ${inactive}.`;
      unguarded = { ...inactiveProblem(inactive), message, fix: "Disable the plugin." };
      report(about(owner, "error", unguarded));
    } else if (inactive) report(about(owner, "warn", inactiveProblem(inactive), label));
  }
  return withOutcome({ ...before, registry }, owner.id, { status: "loaded", owner, files, unguarded });
};

/** Some plugins register their guards in `full` mode alone. Where that can be told, tools do not run without them. */
const heldBackGuards = (plugin: CatalogEntry, pass: Pass, loaded: Loaded): boolean =>
  pass === "tool-discovery" && loaded.status === "drafted" && lacksGuards(plugin, loaded.draft.guards);

export const registrationModesLayer: Layer.Layer<RegistrationModes, never, GenerationNeeds | PluginCatalog> =
  Layer.effect(
    RegistrationModes,
    Effect.gen(function* () {
      const catalog = yield* PluginCatalog;
      const { redact } = yield* Reporter;
      const load = yield* makePluginLoader;

      /** A commit reads the plugin's own objects again, and the plugin may have spoilt them since they were checked. */
      const unreadable =
        (owner: Owner) =>
        (thrown: unknown): Problem => ({
          code: "plugin_register_failed",
          message: redact(`Reading what it registered failed: ${owner.explain(thrown).message}`),
          fix: "Do not change an object after registering it.",
          location: { file: owner.source },
        });

      const extend: RegistrationModes["Type"]["extend"] = (before, plugin, pass, report) =>
        Effect.gen(function* () {
          const scope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential);
          const next = yield* load(plugin, pass, report).pipe(
            Effect.flatMap((first) =>
              heldBackGuards(plugin, pass, first) ? load(plugin, "full", report) : Effect.succeed(first),
            ),
            Effect.flatMap((loaded) =>
              loaded.status === "drafted"
                ? Effect.try({ try: () => commit(before, plugin, loaded, report), catch: unreadable(loaded.owner) })
                : Effect.succeed(withOutcome(before, plugin.id, loaded)),
            ),
            Scope.extend(scope),
            Effect.catchAll((problem) => {
              report(about(plugin, "error", problem));
              return Effect.succeed(withOutcome(before, plugin.id, { status: "error", problem }));
            }),
          );
          if (next.outcomes.get(plugin.id)?.status !== "loaded") yield* Scope.close(scope, Exit.void);
          return next;
        });

      return {
        extend,
        snapshot: (pass, include = () => true) =>
          Effect.gen(function* () {
            const diagnostics = diagnosticSet();
            const plugins = catalog.plugins.filter((plugin) => plugin.enablement.enabled && include(plugin));
            yield* Effect.forEach(plugins, (plugin) => Effect.ignore(catalog.configOf(plugin)), { discard: true });
            const snapshot = yield* Effect.reduce(plugins, emptySnapshot, (soFar, plugin) =>
              extend(soFar, plugin, pass, diagnostics.add),
            );
            return { ...snapshot, diagnostics: diagnostics.all };
          }),
      };
    }),
  );
