import type { Command } from "commander";
import * as Effect from "effect/Effect";
import { formatPath } from "../../../../domain/data.js";
import { notFound } from "../../../../domain/installs/selection.js";
import { emptySnapshot } from "../../../../domain/registrations/snapshot.js";
import { diagnose } from "../../../../domain/reports/doctor.js";
import type { HostReport } from "../../../../domain/reports/host-report.js";
import type { PluginReport } from "../../../../domain/reports/plugin-report.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { Reporter } from "../../../../services/host/reporter.js";
import { SetupPass } from "../../../../services/host/setup-pass.js";
import { Inspector } from "../../../../services/plugins/inspector.js";
import { PluginCatalog } from "../../../../services/plugins/plugin-catalog.js";
import { RegistrationModes } from "../../../../services/plugins/registration-modes.js";
import { catalogHost } from "../../../presets/cli.js";
import { CliError } from "../../command-line.js";
import { type Invocation, logWithoutDiagnostics, runOn } from "../../invocation.js";
import { describeDiagnosis, describeListing, describePlugin, NO_PLUGINS } from "./text.js";

/** Keys of OpenClaw's answer for things that Chela has none of. */
const NOT_SERVED = { decisions: [], lspServers: [] };

const inspection = ({ workspaceDir }: HostReport, report: PluginReport): object => ({
  workspaceDir,
  ...report,
  ...NOT_SERVED,
});

export const addPluginsCommands = (program: Command, { terminal, options, strays }: Invocation): void => {
  const host = catalogHost({ ...options, log: logWithoutDiagnostics });

  const fromManifests = Effect.flatMap(Inspector, (inspector) => inspector.describe(emptySnapshot, []));
  const fromCode = (id: string | undefined) =>
    Effect.gen(function* () {
      yield* (yield* SetupPass).apply;
      const snapshot = yield* (yield* RegistrationModes).snapshot(
        "discovery",
        (plugin) => id === undefined || plugin.id === id,
      );
      strays.blameOn(() => snapshot, yield* Reporter);
      const inspector = yield* Inspector;
      return yield* inspector.describe(snapshot, [...snapshot.diagnostics(), ...(yield* inspector.checkSkills)]);
    });

  const plugins = program.command("plugins").description("Install, list, inspect and diagnose plugins");

  plugins
    .command("list")
    .description("List the plugins that were found, without running any")
    .option("--enabled", "only the enabled ones")
    .option("--verbose", "with where each is, and why it is on or off")
    .option("--json", "print JSON")
    .action(async (flags: { enabled?: boolean; verbose?: boolean }) => {
      const { workspaceDir, plugins: reports, diagnostics } = await runOn(host, fromManifests);
      const records = reports.map(({ plugin }) => plugin).filter(({ enabled }) => enabled || !flags.enabled);
      const registry = { source: "derived", diagnostics: [] };
      if (terminal.wantsJson)
        terminal.json({ workspaceDir, workspaceScope: "selected", registry, plugins: records, diagnostics });
      else terminal.print(...describeListing(records, reports.length, diagnostics, flags.verbose === true));
    });

  plugins
    .command("inspect")
    .alias("info")
    .description("Show one plugin: its class, registrations and diagnostics")
    .argument("[id]")
    .option("--all", "every plugin")
    .option("--runtime", "import it, to see what it really registers")
    .option("--json", "print JSON")
    .action(async (id: string | undefined, flags: { all?: boolean; runtime?: boolean }) => {
      const report = await runOn(
        host,
        Effect.gen(function* () {
          const ids = (yield* PluginCatalog).plugins.map((plugin) => plugin.id);
          if ((id === undefined) !== (flags.all === true)) {
            const fix = ids.length > 0 ? `The ids are: ${ids.join(", ")}.` : NO_PLUGINS;
            return yield* new CliError({
              code: "request_invalid",
              message: "Give either a plugin's id or --all.",
              fix,
            });
          }
          if (id !== undefined && !ids.includes(id)) return yield* new CliError(notFound(id, ids));
          return yield* flags.runtime ? fromCode(id) : fromManifests;
        }),
      );
      const chosen = report.plugins.filter(({ plugin }) => id === undefined || plugin.id === id);
      const answers = chosen.map((plugin) => inspection(report, plugin));
      if (terminal.wantsJson) terminal.json(flags.all ? answers : answers[0]);
      else if (chosen.length === 0) terminal.print(NO_PLUGINS);
      else terminal.print(chosen.map((plugin) => describePlugin(plugin).join("\n")).join("\n\n"));
    });

  plugins
    .command("doctor")
    .description("Load every plugin, and say what is refused or inactive, why, and the fix")
    .option("--json", "print JSON")
    .action(async () => {
      const [report, config] = await runOn(host, Effect.zip(fromCode(undefined), HostConfig));
      const diagnosis = diagnose(report, config.ignoredKeys().map(formatPath));
      if (terminal.wantsJson) terminal.json(diagnosis);
      else terminal.print(...describeDiagnosis(diagnosis), ...(report.plugins.length === 0 ? [NO_PLUGINS] : []));
      if (!diagnosis.ok) process.exitCode = 1;
    });
};
