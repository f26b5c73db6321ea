import type { MigrationApplyResult } from "../../../../domain/contract/maintenance.js";
import type { AuditReport, Finding } from "../../../../domain/setup/findings.js";
import { counted, plainLine } from "../../../../domain/text.js";
import type { Checkup } from "../../../setup/doctor.js";
import type { ChmodAction } from "../../../setup/permissions.js";
import { table } from "../../terminal.js";
import { describeDiagnostic, section } from "../plugins/text.js";

type Lines = ReadonlyArray<string>;

const verdict = ({ migrations, written, backupPath, diagnostics }: Checkup): Lines => {
  if (written) return [`The changes are written.${backupPath ? ` The old file is kept as ${backupPath}.` : ""}`];
  if (migrations.length > 0)
    return ['These changes are made in memory at each start. "chela doctor --fix" writes them.'];
  return [diagnostics.length === 0 ? "The config is in order." : "There is nothing to migrate."];
};

export const describeCheckup = (checkup: Checkup): Lines => [
  `Config: ${checkup.configPath}`,
  ...checkup.migrations.flatMap(({ pluginId, changes, paths }) =>
    section(`Migration by ${pluginId}`, [...changes.map(plainLine), `Keys: ${paths.join(", ")}`]),
  ),
  ...section(
    "Enabled by their own probes",
    checkup.autoEnabled.map(({ pluginId, reasons }) => plainLine(`${pluginId}: ${reasons.join("; ")}`)),
  ),
  ...section("Problems", checkup.diagnostics.flatMap(describeDiagnostic)),
  "",
  ...verdict(checkup),
];

const tally = (counts: Readonly<Record<string, number>>): string =>
  Object.entries(counts)
    .filter(([, n]) => n > 0)
    .map(([name, n]) => `${name}: ${n}`)
    .join(", ");

export const describeMigration = (result: MigrationApplyResult): Lines => {
  const { total, ...counts } = result.summary;
  const rows = result.items.map(({ status, id, action, target, reason, message }) =>
    [status, id, action, target, reason ?? message].map((cell) => String(cell ?? "")),
  );
  return [
    plainLine(`From ${result.source}: ${counted(total, "item")}${total > 0 ? ` (${tally(counts)})` : ""}`),
    ...(total > 0 ? ["", ...table([["STATUS", "ITEM", "ACTION", "TARGET", "NOTE"], ...rows])] : []),
    ...section("Warnings", (result.warnings ?? []).map(plainLine)),
    ...section("Next steps", (result.nextSteps ?? []).map(plainLine)),
    ...section("Backup", result.backupPath ? [result.backupPath] : []),
    ...section("Report folder", result.reportDir ? [result.reportDir] : []),
  ];
};

const describeFinding = ({ severity, title, checkId, detail, remediation }: Finding): Lines =>
  section(`${severity.toUpperCase()} ${title} [${checkId}]`, [
    ...detail.split("\n"),
    ...(remediation ? [`Fix: ${plainLine(remediation)}`] : []),
  ]);

export const describeAudit = (report: AuditReport, fixes: ReadonlyArray<ChmodAction>, secrets: Lines): Lines => [
  report.findings.length === 0 ? "The audit found nothing." : `Findings (${tally(report.summary)})`,
  ...report.findings.flatMap(describeFinding),
  ...section("Secrets that could not be checked", secrets.map(plainLine)),
  ...section(
    "Permissions",
    fixes.map(({ path, mode, error }) => plainLine(error ?? `${path} now has mode ${mode.toString(8)}.`)),
  ),
];
