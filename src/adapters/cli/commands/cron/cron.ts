import { type Command, Option } from "commander";
import { withClientOptions } from "../../client/options.js";
import type { Invocation } from "../../invocation.js";
import type { CronCommands } from "./actions.js";

/** The flags of `JobFlags` that `add` and `edit` share. */
const withJobOptions = (command: Command): Command =>
  command
    .option("--name <name>", "the job's name")
    .option("--description <text>", "a note on it")
    .addOption(new Option("--at <when>", "run once: an ISO time, or a wait such as 20m").conflicts(["every", "cron"]))
    .addOption(new Option("--every <duration>", "run at this interval, such as 10m").conflicts(["cron", "tz"]))
    .option("--cron <expr>", "run by a cron expression of 5 fields, or 6 with seconds")
    .option("--tz <zone>", "the time zone of --cron (default: the gateway's) or of --at (default: UTC)")
    .addOption(new Option("--stagger <duration>", "put --cron off by a fixed part of this").conflicts(["at", "every"]))
    .addOption(new Option("--exact", "no stagger").conflicts(["at", "every", "stagger"]))
    .option("--message <text>", "run an agent turn with this message")
    .addOption(new Option("--system-event <text>", "leave this note for the session's next turn").conflicts("message"))
    .option("--session <target>", "main, isolated or session:<key>")
    .option("--session-key <key>", "the session that the job belongs to")
    .option("--agent <id>", "the agent")
    .addOption(new Option("--wake <mode>", "when a system event is acted on").choices(["now", "next-heartbeat"]))
    .option("--model <model>", "the turn's model")
    .option("--thinking <level>", "the turn's thinking level")
    .option("--timeout-seconds <n>", "the turn's time limit, or 0 for none")
    .option("--tools <list>", "the only tools that the turn may use")
    .option("--delete-after-run", "delete an --at job once it has succeeded (the default)")
    .addOption(new Option("--keep-after-run", "keep it, disabled").conflicts("deleteAfterRun"))
    .option("--announce", "send the answer to a chat (default: the last one of its session)")
    .option("--no-deliver", "ask for no delivery")
    .option("--channel <channel>", "the channel of --announce")
    .option("--to <destination>", "its recipient")
    .option("--account <id>", "its account")
    .option("--best-effort-deliver", "count a run as complete even if it is not delivered");

export const addCronCommands = (program: Command, invocation: Invocation): void => {
  const cron = program.command("cron").description("Manage a gateway's scheduled jobs");
  const subcommand = (name: keyof CronCommands, description: string): Command =>
    withClientOptions(cron.command(name).description(description)).action(async function (this: Command) {
      const { CronCommands } = await import("./actions.js");
      await new CronCommands(invocation, this.opts())[name](...(this.args as [string]));
    });

  withJobOptions(subcommand("add", "Add a job").alias("create"))
    .argument("[scheduleOrName]", "its schedule or, beside --at, --every or --cron, its name")
    .argument("[message]", "the message of its turn")
    .option("--disabled", "add it disabled")
    .option("--declaration-key <key>", "replace the job that has this key, if there is one");
  subcommand("list", "List the jobs").option("--all", "disabled ones too").option("--agent <id>", "only this agent's");
  subcommand("show", "Show one job").alias("get").argument("<id>");
  withJobOptions(subcommand("edit", "Change a job"))
    .argument("<id>")
    .option("--enable", "enable it")
    .addOption(new Option("--disable", "disable it").conflicts("enable"))
    .addOption(new Option("--clear-agent", "use the default agent").conflicts("agent"))
    .addOption(new Option("--clear-session-key", "use the main session").conflicts("sessionKey"))
    .addOption(new Option("--clear-model", "use the agent's model").conflicts("model"))
    .addOption(new Option("--clear-thinking", "use the agent's thinking level").conflicts("thinking"))
    .addOption(new Option("--clear-tools", "allow all of the agent's tools").conflicts("tools"));
  subcommand("rm", "Remove a job").aliases(["remove", "delete"]).argument("<id>");
  subcommand("enable", "Enable a job").argument("<id>");
  subcommand("disable", "Disable a job").argument("<id>");
  subcommand("run", "Run a job now")
    .argument("<id>")
    .option("--due", "only if it is due")
    .option("--wait", "wait for its end, and exit with 1 unless it succeeded")
    .option("--wait-timeout <duration>", "how long to wait", "10m")
    .option("--poll-interval <duration>", "how often to ask", "500ms");
  subcommand("runs", "Show the history of one job, or of all")
    .argument("[id]")
    .option("--id <id>", "the job, as an option")
    .option("--run-id <id>", "only this run")
    .option("--status <status>", "only ok, or error")
    .option("--delivery-status <status>", "only delivered, not-delivered or not-requested")
    .option("--query <text>", "only those whose summary or error has this")
    .option("--sort <direction>", "asc or desc")
    .option("--limit <n>", "how many (default: 50)")
    .option("--offset <n>", "how many to pass over");
  subcommand("status", "Show whether the scheduler is on, and its next time");
};
