import type { Diagnostic } from "../../../domain/diagnostics/diagnostic.js";
import { labelOf } from "../../../domain/registrations/judge.js";
import type { Diagnosis } from "../../../domain/reports/doctor.js";
import type { PluginRecord, PluginReport } from "../../../domain/reports/plugin-report.js";
import { plainLine } from "../../../domain/text.js";
import { clip, table } from "../terminal.js";

type Lines = ReadonlyArray<string>;

const section = (title: string, lines: Lines): Lines =>
  lines.length > 0 ? ["", plainLine(title), ...lines.map((line) => `  ${line}`)] : [];

const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? "" : "s"}`;

const describeDiagnostic = ({ level, code, message, fix }: Diagnostic): Lines => [
  `${level.padEnd(5)}  ${plainLine(message)} [${code}]`,
  `       Fix: ${plainLine(fix)}`,
];

/** Errors first. Inactive registrations have one fix between them, so they take a line each. */
const describeDiagnostics = (diagnostics: ReadonlyArray<Diagnostic>): Lines => {
  const inactive = diagnostics.filter(({ code }) => code === "registration_inactive");
  const others = diagnostics.filter((diagnostic) => !inactive.includes(diagnostic));
  const fixes = [...new Set(inactive.map(({ fix }) => fix))];
  return [
    ...others.toSorted((a, b) => a.level.localeCompare(b.level)).flatMap(describeDiagnostic),
    ...fixes.flatMap((fix) => [
      ...inactive
        .filter((diagnostic) => diagnostic.fix === fix)
        .map(({ level, message }) => `${level.padEnd(5)}  ${plainLine(message)}`),
      `       Fix: ${fix} [registration_inactive]`,
    ]),
  ];
};

const byPlugin = (diagnostics: ReadonlyArray<Diagnostic>): Lines =>
  [...new Set(diagnostics.map(({ pluginId }) => pluginId))].flatMap((id) =>
    section(id ?? "Config", describeDiagnostics(diagnostics.filter(({ pluginId }) => pluginId === id))),
  );

export const describeListing = (
  records: ReadonlyArray<PluginRecord>,
  diagnostics: ReadonlyArray<Diagnostic>,
  verbose: boolean,
): Lines => [
  ...(records.length === 0
    ? ["No plugins were found. Try one with --plugin <folder>, or add it to plugins.load.paths."]
    : table([
        ["ID", "STATUS", "VERSION", ...(verbose ? ["ORIGIN", "WHY", "SOURCE"] : ["DESCRIPTION"])],
        ...records.map((record) => [
          record.id,
          record.status === "loaded" ? "enabled" : record.status,
          record.version ?? "",
          ...(verbose
            ? [record.origin, record.activationReason, record.source]
            : [clip(record.enabled ? (record.description ?? "") : `(${record.activationReason})`, 70)]),
        ]),
      ])),
  ...byPlugin(diagnostics),
];

export const describePlugin = ({ plugin, shape, capabilities, registrations, diagnostics }: PluginReport): Lines => [
  plainLine(`${plugin.name} (${plugin.id}) ${plugin.version ?? ""}`),
  ...table(
    [
      ["Description", plugin.description ?? ""],
      ["Status", `${plugin.status} (${plugin.activationReason})`],
      ["Fix", plugin.activationFix ?? ""],
      ["Class", shape],
      ["Capabilities", capabilities.map(({ kind, ids }) => `${kind}: ${ids.join(", ")}`).join("; ")],
      ["Tools", plugin.toolNames.join(", ")],
      ["Source", plugin.source],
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
  ...section(
    "Diagnostics",
    describeDiagnostics(
      diagnostics.filter(
        ({ code, registration }) =>
          !(
            code === "registration_inactive" &&
            registrations.some(({ method, names }) => labelOf(method, names) === registration)
          ),
      ),
    ),
  ),
  ...(plugin.status === "loaded" && !plugin.imported
    ? ["", "This is from the manifest. Add --runtime to see what the code registers."]
    : []),
];

export const describeDiagnosis = ({ diagnostics, disabled, ignoredKeys }: Diagnosis): Lines => {
  const errors = diagnostics.filter(({ level }) => level === "error").length;
  return [
    diagnostics.length === 0
      ? "No problems were found."
      : `${count(errors, "error")}, ${count(diagnostics.length - errors, "warning")}.`,
    ...byPlugin(diagnostics),
    ...section("Disabled", table(disabled.map(({ id, reason, fix }) => [id, `${reason}.`, `Fix: ${fix}`]))),
    ...section("Config keys that Chela does not act on (plugins still see them)", ignoredKeys.map(plainLine)),
  ];
};
