import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as ExecutionStrategy from "effect/ExecutionStrategy";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";
import { about, diagnosticSet } from "../../domain/diagnostics/diagnostic.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { declared } from "../../domain/plugins/manifest.js";
import { inactiveProblem, labelOf, whyInactive } from "../../domain/registrations/judge.js";
import type { Pass } from "../../domain/registrations/modes.js";
import { admit } from "../../domain/registrations/registry.js";
import { emptySnapshot, type Report, type Snapshot, withOutcome } from "../../domain/registrations/snapshot.js";
import { rowFor } from "../../domain/registrations/table.js";
import type { Environment } from "../../services/environment.js";
import type { HostConfig } from "../../services/host-config.js";
import type { ModuleLoader } from "../../services/module-loader.js";
import { PluginCatalog } from "../../services/plugin-catalog.js";
import { RegistrationModes } from "../../services/registration-modes.js";
import type { Reporter } from "../../services/reporter.js";
import { type Loaded, makePluginLoader } from "./load-plugin.js";

type Drafted = Extract<Loaded, { status: "drafted" }>;

const commit = (before: Snapshot, { owner, draft, files }: Drafted, report: Report): Snapshot => {
  const { registry, refused } = admit(before.registry, draft.registrations);
  let unguarded = draft.malformedGuard;
  draft.caveats.forEach(report);
  for (const registration of draft.registrations) {
    const label = labelOf(registration.calledAs, registration.names);
    const refusal = refused.find((entry) => entry.registration === registration)?.problem;
    const inactive = whyInactive(registration);
    if (refusal) report(about(owner, "error", refusal, label));
    else if (inactive && rowFor(registration.method).restricts) {
      unguarded = {
        ...inactiveProblem(inactive),
        message: `${label} restricts access, and cannot be enforced: ${inactive}.`,
        fix: "Disable the plugin.",
      };
      report(about(owner, "error", unguarded));
    } else if (inactive) report(about(owner, "warn", inactiveProblem(inactive), label));
  }
  return withOutcome({ ...before, registry }, owner.id, { status: "loaded", owner, files, unguarded });
};

/** Some plugins register their policies in `full` mode alone. Their tools must not run without them in any other. */
const heldBackPolicies = (plugin: CatalogEntry, pass: Pass, loaded: Loaded): boolean =>
  pass === "tool-discovery" &&
  loaded.status === "drafted" &&
  (loaded.owner.explicitlyEnabled || plugin.origin === "bundled") &&
  Boolean(declared(plugin.manifest, "trustedToolPolicies")?.length) &&
  !loaded.draft.registrations.some(({ method }) => method === "registerTrustedToolPolicy");

export const registrationModesLayer: Layer.Layer<
  RegistrationModes,
  never,
  Environment | HostConfig | ModuleLoader | PluginCatalog | Reporter
> = Layer.effect(
  RegistrationModes,
  Effect.gen(function* () {
    const catalog = yield* PluginCatalog;
    const load = yield* makePluginLoader;

    const extend: RegistrationModes["Type"]["extend"] = (before, plugin, pass, report) =>
      Effect.gen(function* () {
        const scope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential);
        const loaded = yield* load(plugin, pass, report).pipe(
          Effect.flatMap((first) =>
            heldBackPolicies(plugin, pass, first) ? load(plugin, "full", report) : Effect.succeed(first),
          ),
          Scope.extend(scope),
          Effect.either,
        );
        if (Either.isRight(loaded) && loaded.right.status === "drafted") return commit(before, loaded.right, report);
        yield* Scope.close(scope, Exit.void);
        if (Either.isLeft(loaded)) report(about(plugin, "error", loaded.left));
        return withOutcome(
          before,
          plugin.id,
          Either.match(loaded, {
            onLeft: (problem) => ({ status: "error", problem }),
            onRight: (outcome) => outcome as never,
          }),
        );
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
