import { type Command, Option } from "commander";
import { repeated } from "../../command-line.js";
import type { Invocation } from "../../invocation.js";
import type { AuditFlags, MigrateFlags, MigrateStep } from "./actions.js";

const actions = () => import("./actions.js");

/** A flag of OpenClaw's that asks for what Chela does in any case. */
const accepted = (flag: string): Option => new Option(flag).hideHelp();

const withMigrateFlags = (command: Command): Command =>
  command
    .option("--from <path>", "where the other program's state is")
    .option("--agent <id>", "import into this agent")
    .option("--item <id>", "only this item of the plan; may be repeated", repeated)
    .option("--skill <name>", "of the skills, only this one; may be repeated", repeated)
    .option("--include-secrets", "import credentials too")
    .option("--no-auth-credentials", "import no credentials, even with --include-secrets")
    .option("--overwrite", "replace what exists")
    .option("--dry-run", "show the plan, and change nothing")
    .option("--yes", "apply without asking")
    .option("--backup-output <path>", "the backup's file or folder (default: backups/ in the state folder)")
    .option("--no-backup", "make no backup; needs --force")
    .option("--force", "allow --no-backup")
    .option("--json", "print JSON");

/** Flags count on either side of the subcommand, and the later one wins. */
const migrateFlags = (command: Command): MigrateFlags => {
  const given = Object.entries(command.opts()).filter(([name]) => command.getOptionValueSource(name) === "cli");
  return { ...command.opts<MigrateFlags>(), ...command.parent?.opts(), ...Object.fromEntries(given) };
};

const addMigrate = (program: Command, invocation: Invocation): void => {
  const run = (step: MigrateStep) => async (provider: string | undefined, _flags: unknown, command: Command) =>
    provider === undefined
      ? command.help({ error: true })
      : (await actions()).migrate(step, provider, migrateFlags(command), invocation);
  const migrate = withMigrateFlags(program.command("migrate"))
    .description("Import another program's state, through a plugin's migration provider")
    .argument("[provider]", "show its plan, and ask whether to apply it")
    .action(run("offer"));
  migrate
    .command("list")
    .description("List the migration providers")
    .option("--json", "print JSON")
    .action(async () => (await actions()).listProviders(invocation));
  withMigrateFlags(migrate.command("plan <provider>")).description("Show what would be imported").action(run("plan"));
  withMigrateFlags(migrate.command("apply <provider>")).description("Make a backup, and import").action(run("apply"));
};

export const addMaintenanceCommands = (program: Command, invocation: Invocation): void => {
  program
    .command("doctor")
    .description("Check the config, and show what plugins' migrations change in it")
    .option("--fix", "write those changes to the config file")
    .addOption(accepted("--repair").implies({ fix: true }))
    .addOption(accepted("--yes"))
    .addOption(accepted("--non-interactive"))
    .option("--json", "print JSON")
    .action(async (flags: { fix?: boolean }) => (await actions()).doctor(flags.fix === true, invocation));

  addMigrate(program, invocation);

  program
    .command("security")
    .description("Look for unsafe settings")
    .command("audit")
    .description("Check the config and its files, and run plugins' own checks")
    .option("--fix", "tighten the permissions of files first")
    .option("--no-plugins", "run no plugin's code")
    .addOption(accepted("--deep"))
    .addOption(new Option("--auth <mode>", "as given to gateway run").choices(["token", "password", "none"]))
    .option("--token <token>", "as given to gateway run")
    .option("--password <password>", "as given to gateway run")
    .option("--json", "print JSON")
    .action(async (flags: AuditFlags) => (await actions()).securityAudit(flags, invocation));
};
