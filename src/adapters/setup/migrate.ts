import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { resolveSession } from "../../domain/config/agents.js";
import type {
  MigrationApplyResult,
  MigrationPlan,
  MigrationProviderContext,
} from "../../domain/contract/maintenance.js";
import { copyData, formatIssues, mapStrings } from "../../domain/data.js";
import { PluginError } from "../../domain/errors.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { declared } from "../../domain/plugins/manifest.js";
import { registered } from "../../domain/registrations/registry.js";
import { planShape, type Selection, selectItems } from "../../domain/setup/migration-plan.js";
import { nearest } from "../../domain/text.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { SetupPass } from "../../services/host/setup-pass.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Environment } from "../../services/ports/environment.js";
import { CliError } from "../cli/command-line.js";
import type { StrayFaults } from "../cli/stray-faults.js";
import { summarizeMigrationItems } from "../plugin-sdk/lib/migration/items.js";
import { redactMigrationPlan } from "../plugin-sdk/lib/migration/redaction.js";
import { backUpState, timestamp } from "./backup.js";
import { loadPlugins } from "./load-plugins.js";

export interface MigrationRequest extends Selection {
  readonly from?: string;
  readonly agent?: string;
  readonly includeSecrets?: boolean;
  readonly authCredentials: boolean;
  readonly overwrite?: boolean;
  readonly backup: boolean;
  readonly backupOutput?: string;
}

const STORE_LEFT_OUT = 'The backup does not hold the store, which is in PostgreSQL. "chela storage export" saves that.';

/** A manifest need not declare its providers. Where one declares the wanted provider, no other plugin is loaded. */
export const loadProviders = (strays: StrayFaults, wanted?: string) =>
  Effect.gen(function* () {
    yield* (yield* SetupPass).apply;
    const declares = ({ manifest, enablement }: CatalogEntry): boolean =>
      enablement.enabled && (declared(manifest, "migrationProviders") ?? []).some((id) => id === wanted);
    const isDeclared = (yield* PluginCatalog).plugins.some(declares);
    const { registry } = yield* loadPlugins("discovery", strays, isDeclared ? declares : undefined);
    return registered(registry, "registerMigrationProvider").map(({ owner, args: [provider] }) => ({
      id: provider.id.trim(),
      owner,
      provider,
    }));
  });

const notFound = (id: string, ids: ReadonlyArray<string>): CliError => {
  const guess = nearest(id, ids);
  return new CliError({
    code: "migration_provider_not_found",
    message: `No enabled plugin has the migration provider "${id}".`,
    fix: guess ? `Did you mean "${guess}"?` : 'Run "chela migrate list" for the providers.',
  });
};

const targetAgent = (agentId: string | undefined) =>
  Effect.flatMap(HostConfig, ({ roster }) =>
    Either.mapBoth(resolveSession(roster, { agentId }), {
      onRight: (session) => session.agentId,
      onLeft: ({ message }) =>
        new CliError({ code: "request_invalid", message: `--agent ${message}.`, fix: "Name one of those." }),
    }),
  );

const refuseConflicts = ({ items }: MigrationPlan): Effect.Effect<void, CliError> => {
  const ids = items.filter(({ status }) => status === "conflict").map(({ id }) => id);
  return ids.length === 0
    ? Effect.void
    : new CliError({
        code: "migration_conflict",
        message: `Nothing was changed, since these items clash with what exists: ${ids.join(", ")}.`,
        fix: "Replace it with --overwrite, or choose other items with --item.",
      });
};

/** Has a provider make its plan. What this gives is redacted; the provider gets its own plan back whole. */
export const planMigration = (id: string, request: MigrationRequest, strays: StrayFaults, signal: AbortSignal) =>
  Effect.gen(function* () {
    const { stateDir, resolvePath } = yield* Environment;
    const config = yield* HostConfig;
    const reporter = yield* Reporter;
    const providers = yield* loadProviders(strays, id);
    const found = providers.find((candidate) => candidate.id === id);
    if (!found)
      return yield* notFound(
        id,
        providers.map((other) => other.id),
      );
    const { owner, provider } = found;
    const agentId = yield* targetAgent(request.agent);

    const contextWith = (more?: Partial<MigrationProviderContext>): MigrationProviderContext => ({
      config: copyData(config.current()),
      stateDir,
      logger: reporter.loggerFor(owner.id),
      source: request.from && resolvePath(process.cwd(), request.from),
      targetAgentId: request.agent && agentId,
      includeSecrets: request.includeSecrets === true && request.authCredentials,
      overwrite: request.overwrite === true,
      signal,
      ...more,
    });

    const call = <A>(step: string, fix: string, run: () => Promise<A>): Effect.Effect<A, PluginError> =>
      Effect.tryPromise({
        try: () => owner.enter(run),
        catch: (thrown) => {
          const { message, location, stack } = owner.explain(thrown);
          reporter.log({ level: "debug", source: owner.id, message, stack });
          const told = reporter.redact(`${step} failed: ${message}`);
          return new PluginError({ code: "migration_failed", pluginId: owner.id, message: told, location, fix });
        },
      });

    const checked = <Plan extends MigrationPlan>(answer: Plan): Plan => {
      const issue = planShape(answer);
      if (issue) throw new TypeError(formatIssues([issue], ["result"]));
      return { ...answer, summary: summarizeMigrationItems(answer.items) };
    };
    const shown = <Plan extends MigrationPlan>(plan: Plan): Plan =>
      mapStrings(redactMigrationPlan(plan), reporter.redact);

    const whole = yield* call("Planning", "Check --from, or mend the plugin. Nothing was changed.", async () =>
      checked(await provider.plan(contextWith())),
    );
    const items = yield* Either.mapLeft(selectItems(whole.items, request), (problem) => new CliError(problem));
    const isStoreLeftOut = request.backup && config.settings.storage?.url !== undefined;
    const warned = <Plan extends MigrationPlan>(plan: Plan): Plan =>
      isStoreLeftOut ? { ...plan, warnings: [...new Set([...(plan.warnings ?? []), STORE_LEFT_OUT])] } : plan;
    const plan = { ...whole, items, summary: summarizeMigrationItems(items) };

    const apply = Effect.gen(function* () {
      yield* refuseConflicts(plan);
      const { workspaceDir, agentDir } = config.foldersOf(agentId);
      const others = [workspaceDir, agentDir, ...(config.file ? [config.file] : [])];
      const backupPath = request.backup ? yield* backUpState(others, request.backupOutput) : undefined;
      const reportDir = join(stateDir, "migration", encodeURIComponent(id).replaceAll(".", "%2E"), yield* timestamp);
      const context = contextWith({ backupPath, reportDir });
      const fix = `Some items may have been applied.${backupPath ? ` The earlier state is in ${backupPath}.` : ""}`;
      return yield* call("Applying", fix, async (): Promise<MigrationApplyResult> => {
        const preparation = await provider.prepareApply?.(context);
        try {
          return shown(warned({ backupPath, reportDir, ...checked(await provider.apply(context, plan)) }));
        } finally {
          await preparation?.dispose?.();
        }
      });
    });

    return { plan: shown(warned(plan)), apply };
  });
