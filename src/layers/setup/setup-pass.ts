import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import { secretsIn } from "../../domain/config/redaction.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { changedPaths, copyData, setIn } from "../../domain/data.js";
import { about, type Diagnostic, type Problem } from "../../domain/diagnostics/diagnostic.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import type { Fault, Owner } from "../../domain/plugins/owner.js";
import { type Registry, registered } from "../../domain/registrations/registry.js";
import { emptySnapshot } from "../../domain/registrations/snapshot.js";
import {
  type AutoEnabled,
  type Migrated,
  mayEnableItself,
  readMigration,
  readReasons,
  takesPartInSetup,
} from "../../domain/setup/rules.js";
import { HostConfig, type Revision } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { type Prepared, type SetupOutcome, SetupPass } from "../../services/host/setup-pass.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { RegistrationModes } from "../../services/plugins/registration-modes.js";
import { Environment } from "../../services/ports/environment.js";
import { ModuleLoader } from "../../services/ports/module-loader.js";
import { ignoreRejection, isThenable } from "../bridge/plugin-call.js";

const CALL_TIMEOUT_MS = 5000;

const FAILURES = {
  config_migration_failed: ["A config migration is left out", "Mend the plugin, or change the config by hand."],
  auto_enable_probe_failed: ["An auto-enable probe is left out", "Mend the plugin, or enable it in the config."],
} as const;

type Warn = (plugin: Pick<Owner, "id" | "source">, problem: Problem) => void;

/** A probe's answer is no choice of the user's, so it grants nothing that needs one. */
const markEnabled = (plugin: CatalogEntry, autoEnabled: ReadonlyArray<AutoEnabled>): CatalogEntry => {
  const reasons = autoEnabled.find(({ pluginId }) => pluginId === plugin.id)?.reasons;
  return reasons ? { ...plugin, enablement: { enabled: true, explicit: false, reason: reasons.join("; ") } } : plugin;
};

export const setupPassLayer: Layer.Layer<
  SetupPass,
  never,
  Environment | HostConfig | ModuleLoader | PluginCatalog | RegistrationModes | Reporter
> = Layer.effect(
  SetupPass,
  Effect.gen(function* () {
    const { variables } = yield* Environment;
    const config = yield* HostConfig;
    const catalogs = yield* PluginCatalog;
    const modes = yield* RegistrationModes;
    const { bounded } = yield* ModuleLoader;
    const { conceal, redact } = yield* Reporter;

    /** Calls synchronous plugin code and reads its answer, whose getters are plugin code too. A fault gives nothing. */
    const ask = <A>(
      owner: Owner,
      code: keyof typeof FAILURES,
      warn: Warn,
      call: () => unknown,
      read: (answer: unknown) => Either.Either<A, string>,
    ): A | undefined => {
      const failed = ({ message, location }: Pick<Fault, "message"> & Partial<Fault>): undefined => {
        const [what, fix] = FAILURES[code];
        warn(owner, { code, message: `${what}: ${message}`, fix, location });
      };
      try {
        const answer = owner.enter(() => bounded(CALL_TIMEOUT_MS, call));
        ignoreRejection(answer);
        if (isThenable(answer)) return failed({ message: "it gave a promise, and must be synchronous" });
        return Either.getOrElse(read(answer), (message) => failed({ message }));
      } catch (thrown) {
        return failed(owner.explain(thrown));
      }
    };

    /** Each gets a copy of what the last one made, so one that fails half-way leaves no trace. */
    const migrate = (registry: Registry, first: Revision, warn: Warn) => {
      let revision = first;
      const migrations: Migrated[] = [];
      for (const { owner, args } of registered(registry, "registerConfigMigration")) {
        const before = revision;
        const accept = (answer: unknown) =>
          Either.gen(function* () {
            const result = yield* readMigration(answer);
            if (!result) return undefined;
            const next = yield* Either.mapLeft(before.amend(result.config), ({ message }) => message);
            return { next, changes: result.changes };
          });
        const step = ask(owner, "config_migration_failed", warn, () => args[0](copyData(before.value)), accept);
        const paths = step ? changedPaths(before.value, step.next.value) : [];
        if (!step || paths.length === 0) continue;
        revision = step.next;
        secretsIn(revision.value).forEach(conceal);
        migrations.push({ pluginId: owner.id, changes: step.changes.map(redact), paths });
      }
      return { revision, migrations };
    };

    const probe = (registry: Registry, plugin: CatalogEntry, { value }: Revision, warn: Warn): ReadonlyArray<string> =>
      registered(registry, "registerAutoEnableProbe")
        .filter(({ owner }) => owner.id === plugin.id)
        .flatMap(({ owner, args }) => {
          const call = () => args[0]({ config: copyData(value), env: { ...variables } });
          return ask(owner, "auto_enable_probe_failed", warn, call, readReasons) ?? [];
        })
        .map(redact);

    const runModules = (found: Prepared, plugins: ReadonlyArray<CatalogEntry>) =>
      Effect.gen(function* () {
        const warnings: Diagnostic[] = [];
        const warn: Warn = (plugin, problem) =>
          void warnings.push(about(plugin, "warn", { ...problem, message: redact(problem.message) }));
        const { registry } = yield* Effect.reduce(plugins, emptySnapshot, (soFar, plugin) =>
          // Its warnings would be about the providers and channels in it, which this pass has no use for.
          modes.extend(soFar, plugin, "setup-module", ({ level, message, fix }) => {
            if (level !== "error") return;
            warn(plugin, { code: "setup_module_failed", message: `In its setup module: ${message}`, fix });
          }),
        );

        let { revision, migrations } = migrate(registry, found.revision, warn);
        let catalog = migrations.length > 0 ? yield* catalogs.survey(revision) : found.catalog;
        const migrated = revision.value;

        const chosen = catalog.plugins
          .filter((plugin) => mayEnableItself(plugin, revision.settings))
          .map((plugin) => ({ plugin, reasons: probe(registry, plugin, revision, warn) }))
          .filter(({ reasons }) => reasons.length > 0);
        const autoEnabled = chosen.map(({ plugin, reasons }) => ({ pluginId: plugin.id, reasons }));
        if (chosen.length > 0) {
          const enable = (value: OpenClawConfig, { plugin }: (typeof chosen)[number]) =>
            setIn(value, [...plugin.entryPath, "enabled"], true) as OpenClawConfig;
          revision = yield* revision.amend(chosen.reduce(enable, migrated));
          const { plugins: all, diagnostics } = yield* catalogs.survey(revision);
          catalog = { plugins: all.map((plugin) => markEnabled(plugin, autoEnabled)), diagnostics };
        }
        if (warnings.length > 0)
          catalog = { plugins: catalog.plugins, diagnostics: [...catalog.diagnostics, ...warnings] };
        return { revision, catalog, migrations, autoEnabled, migrated };
      });

    const run: SetupPass["Type"]["run"] = (found) =>
      Effect.suspend(() => {
        const plugins = found.catalog.plugins.filter((plugin) => takesPartInSetup(plugin, found.revision.settings));
        return plugins.length === 0
          ? Effect.succeed({ ...found, migrations: [], autoEnabled: [], migrated: found.revision.value })
          : // A layer is built uninterruptibly, and the time limits of a load work by interrupting.
            Effect.scoped(Effect.interruptible(runModules(found, plugins)));
      });

    const adopt = ({ revision, catalog }: SetupOutcome): void => {
      if (revision !== config.revision) config.adopt(revision);
      catalogs.adopt(catalog);
    };

    return {
      run,
      apply: Effect.suspend(() =>
        run({ revision: config.revision, catalog: { plugins: catalogs.plugins, diagnostics: catalogs.diagnostics } }),
      ).pipe(Effect.tap(adopt)),
    };
  }),
);
