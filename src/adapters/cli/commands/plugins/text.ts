import type { Diagnostic } from "../../../../domain/diagnostics/diagnostic.js";
import { labelOf } from "../../../../domain/registrations/judge.js";
import { type Diagnosis, type Inactive, inactiveIn } from "../../../../domain/reports/doctor.js";
import type { PluginRecord, PluginReport } from "../../../../domain/reports/plugin-report.js";
import { counted, plainLine } from "../../../../domain/text.js";
import { clip, table } from "../../terminal.js";

type Lines = ReadonlyArray<string>;

export const NO_PLUGINS =
  'No plugins were found. Install one with "chela plugins install <package>", or try one with --plugin <folder>.';

export const section = (title: string, lines: Lines): Lines =>
  lines.length > 0 ? ["", plainLine(title), ...lines.map((line) => `  ${line}`)] : [];

export const describeDiagnostic = ({ level, code, message, fix }: Diagnostic): Lines => [
  `${level.padEnd(5)}  ${plainLine(message)} [${code}]`,
  `       Fix: ${plainLine(fix)}`,
];

const describeDiagnostics = (diagnostics: ReadonlyArray<Diagnostic>): Lines =>
  diagnostics.toSorted((a, b) => a.level.localeCompare(b.level)).flatMap(describeDiagnostic);

/** Inactive registrations are many, and read better in a table than as a warning each. */
const without = (
  inactive: ReadonlyArray<Inactive>,
  diagnostics: ReadonlyArray<Diagnostic>,
): ReadonlyArray<Diagnostic> => {
  const tabled = new Set(inactive.map(({ pluginId, registration }) => `${pluginId} ${registration}`));
  return diagnostics.filter(
    ({ code, pluginId, registration }) =>
      code !== "registration_inactive" || !tabled.has(`${pluginId} ${registration}`),
  );
};

/** A plugin counts as loaded once nothing stands in its way, which reads wrongly while its code has not run. */
const statusOf = ({ status, imported }: PluginRecord): string =>
  status === "loaded" && !imported ? "enabled" : status;

const isBundle = ({ format }: PluginRecord): boolean => format === "bundle";

const formatOf = ({ format, bundleFormat }: PluginRecord): string =>
  bundleFormat ? `${format} (${bundleFormat})` : format;

const byPlugin = (diagnostics: ReadonlyArray<Diagnostic>): Lines =>
  [...new Set(diagnostics.map(({ pluginId }) => pluginId))].flatMap((id) =>
    section(id ?? "Config", describeDiagnostics(diagnostics.filter(({ pluginId }) => pluginId === id))),
  );

export const describeListing = (
  records: ReadonlyArray<PluginRecord>,
  found: number,
  diagnostics: ReadonlyArray<Diagnostic>,
  verbose: boolean,
): Lines => [
  ...(records.length === 0
    ? [found === 0 ? NO_PLUGINS : "No plugin is enabled. Leave out --enabled to see why."]
    : table([
        [
          "ID",
          "STATUS",
          "VERSION",
          ...(records.some(isBundle) ? ["FORMAT"] : []),
          ...(verbose ? ["ORIGIN", "WHY", "SOURCE"] : ["DESCRIPTION"]),
        ],
        ...records.map((record) => [
          record.id,
          statusOf(record),
          record.version ?? "",
          ...(records.some(isBundle) ? [formatOf(record)] : []),
          ...(verbose
            ? [record.origin, record.activationReason, record.source]
            : [clip(record.enabled ? (record.description ?? "") : `(${record.activationReason})`, 70)]),
        ]),
      ])),
  ...byPlugin(diagnostics),
];

export const describePlugin = (report: PluginReport): Lines => {
  const { plugin, shape, capabilities, registrations, diagnostics, install } = report;
  return [
    plainLine(`${plugin.name} (${plugin.id}) ${plugin.version ?? ""}`),
    ...table(
      [
        ["Description", plugin.description ?? ""],
        ["Status", `${statusOf(plugin)} (${plugin.activationReason})`],
        ["Fix", plugin.activationFix ?? ""],
        ["Format", isBundle(plugin) ? formatOf(plugin) : ""],
        ["Holds", report.bundleCapabilities.join(", ")],
        ["Class", shape],
        ["Capabilities", capabilities.map(({ kind, ids }) => `${kind}: ${ids.join(", ")}`).join("; ")],
        ["Tools", plugin.toolNames.join(", ")],
        ["MCP servers", report.mcpServers.map(({ name }) => name).join(", ")],
        ["Source", plugin.source],
        [
          "Install",
          install
            ? `${install.spec ?? install.sourcePath} (${install.folder ? install.source : "link"}), ${install.installedAt}`
            : "",
        ],
        ["Not installed", plugin.dependencyStatus.missing.join(", ")],
      ].filter(([, value]) => value),
    ).map((line) => `  ${line}`),
    ...section(
      "Registrations",
      table(
        registrations.map(({ method, names, reason }) => [
          labelOf(method, names),
          reason ? `inactive: ${reason}` : "active",
        ]),
      ),
    ),
    ...section("Diagnostics", describeDiagnostics(without(inactiveIn(report), diagnostics))),
    ...(statusOf(plugin) === "enabled" && !isBundle(plugin)
      ? ["", "This is from the manifest. Add --runtime to see what the code registers."]
      : []),
  ];
};

export const describeDiagnosis = ({ diagnostics, inactive, disabled, ignoredKeys }: Diagnosis): Lines => {
  const problems = without(inactive, diagnostics);
  const errors = problems.filter(({ level }) => level === "error").length;
  return [
    problems.length === 0
      ? "No problems were found."
      : `${counted(errors, "error")}, ${counted(problems.length - errors, "warning")}.`,
    ...byPlugin(problems),
    ...section(
      "Inactive registrations (no setting changes this; the compatibility page lists what is served)",
      table(inactive.map(({ pluginId, registration, reason }) => [pluginId, registration, reason])),
    ),
    ...section("Disabled", table(disabled.map(({ id, reason, fix }) => [id, `${reason}.`, fix ? `Fix: ${fix}` : ""]))),
    ...section("Config keys that Chela does not act on (plugins still see them)", ignoredKeys.map(plainLine)),
  ];
};
