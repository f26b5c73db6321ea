import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { MigrationApplyResult } from "../../../../domain/contract/maintenance.js";
import { redactMigrationPlan } from "./redaction.js";

/** Writes `report.json` and `summary.md`, redacted, if the result names a `reportDir`. */
export const writeMigrationReport = async (
  result: MigrationApplyResult,
  { title = "Migration report" }: { title?: string } = {},
): Promise<void> => {
  const { reportDir } = result;
  if (!reportDir) return;
  const report = redactMigrationPlan(result);
  const facts = { source: report.source, target: report.target, backup: report.backupPath, ...report.summary };
  const lines = [
    `# ${title}`,
    "",
    ...Object.entries(facts).flatMap(([name, value]) => (value === undefined ? [] : `- ${name}: ${value}`)),
    "",
    "## Items",
    "",
    ...report.items.map(({ id, status, reason }) => `- ${id}: ${status}${reason ? ` (${reason})` : ""}`),
  ];
  await mkdir(reportDir, { recursive: true, mode: 0o700 });
  await writeFile(join(reportDir, "report.json"), `${JSON.stringify(report, null, 2)}\n`, { mode: 0o600 });
  await writeFile(join(reportDir, "summary.md"), `${lines.join("\n")}\n`, { mode: 0o600 });
};
