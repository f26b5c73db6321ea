import { createInterface } from "node:readline";
import * as Effect from "effect/Effect";
import type { MigrationApplyResult } from "../../../../domain/contract/maintenance.js";
import { atTerminal } from "../../../approvals/terminal-approver.js";
import { catalogHost } from "../../../presets/cli.js";
import { type AuditRequest, audit } from "../../../setup/audit.js";
import { checkUp } from "../../../setup/doctor.js";
import { loadProviders, type MigrationRequest, planMigration } from "../../../setup/migrate.js";
import { fixPermissions } from "../../../setup/permissions.js";
import { CliError } from "../../command-line.js";
import { type Invocation, runOn } from "../../invocation.js";
import { clip, table } from "../../terminal.js";
import { describeAudit, describeCheckup, describeMigration } from "./text.js";

export const doctor = async (fix: boolean, { terminal, options }: Invocation): Promise<void> => {
  const checkup = await runOn(catalogHost(options), checkUp(fix));
  if (terminal.wantsJson) terminal.json(checkup);
  else terminal.print(...describeCheckup(checkup));
  if (!checkup.ok) process.exitCode = 1;
};

export interface AuditFlags extends AuditRequest {
  readonly fix?: boolean;
}

export const securityAudit = async (flags: AuditFlags, { terminal, options, strays }: Invocation): Promise<void> => {
  const [fix, { report, secretDiagnostics }] = await runOn(
    catalogHost(options),
    Effect.zip(flags.fix ? fixPermissions : Effect.succeed(undefined), audit(flags, strays)),
  );
  if (terminal.wantsJson) terminal.json({ ...(fix ? { fix, report } : report), secretDiagnostics });
  else terminal.print(...describeAudit(report, fix?.actions ?? [], secretDiagnostics));
  if (fix?.ok === false) process.exitCode = 1;
};

export const listProviders = async ({ terminal, options, strays }: Invocation): Promise<void> => {
  const providers = (await runOn(catalogHost(options), loadProviders(strays)))
    .map(({ id, provider: { label = id, description } }) => ({ id, label, description }))
    .sort((a, b) => a.id.localeCompare(b.id));
  const rows = providers.map(({ id, label, description }) => [id, String(label), clip(String(description ?? ""), 80)]);
  if (terminal.wantsJson) terminal.json({ providers });
  else if (rows.length === 0) terminal.print("No enabled plugin has a migration provider.");
  else terminal.print(...table([["PROVIDER", "LABEL", "DESCRIPTION"], ...rows]));
};

/** `offer` is the command with no subcommand: it applies if someone says yes. */
export type MigrateStep = "plan" | "offer" | "apply";

export interface MigrateFlags extends MigrationRequest {
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly force?: boolean;
}

const confirmed = async (question: string): Promise<boolean> => {
  process.stderr.write(`${question} [y/N] `);
  for await (const line of createInterface({ input: process.stdin, terminal: false })) {
    return /^y(es)?$/i.test(line.trim());
  }
  return false;
};

const checkFlags = (step: MigrateStep, flags: MigrateFlags, wantsJson: boolean): void => {
  const refuse = (message: string, fix: string): never => {
    throw new CliError({ code: "request_invalid", message, fix });
  };
  if (step === "apply" && flags.dryRun) refuse("migrate apply has no dry run.", 'Use "chela migrate plan".');
  if (step === "apply" && !flags.yes && !wantsJson && !atTerminal()) {
    refuse("There is no terminal to ask at.", 'Read "chela migrate plan", then pass --yes.');
  }
  if (!flags.backup && !flags.force) refuse("Without a backup, there is no way back.", "Add --force to go on.");
};

export const migrate = async (
  step: MigrateStep,
  providerId: string,
  flags: MigrateFlags,
  { terminal, options, strays }: Invocation,
): Promise<void> => {
  checkFlags(step, flags, terminal.wantsJson);
  const show = (result: MigrationApplyResult): void =>
    terminal.wantsJson ? terminal.json(result) : terminal.print(...describeMigration(result));
  const stopping = new AbortController();
  const work = Effect.gen(function* () {
    const { plan, apply } = yield* planMigration(providerId, flags, strays, stopping.signal);
    if (step === "plan" || flags.dryRun) return show(plan);
    if (!flags.yes) {
      show(plan);
      if (terminal.wantsJson) return;
      if (!atTerminal()) return terminal.print("", "Nothing was changed. Pass --yes to apply this plan.");
      // With conflicts there is nothing to ask: applying refuses.
      if (plan.summary.conflicts === 0 && !(yield* Effect.promise(() => confirmed("Apply this plan?")))) {
        return terminal.print("Nothing was changed.");
      }
    }
    // The first Ctrl-C lets the provider stop between items. The second ends the process.
    process.once("SIGINT", () => stopping.abort());
    const result = yield* apply;
    show(result);
    if (result.summary.errors + result.summary.conflicts > 0 || stopping.signal.aborted) process.exitCode = 1;
  });
  await runOn(catalogHost(options), work);
};
