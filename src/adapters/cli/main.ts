import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Command } from "commander";
import { CliError, commandPath, isHelp, type Reach, splitCommandLine } from "./command-line.js";
import { addApprovalsCommands } from "./commands/approvals/approvals.js";
import { addAuthoringCommands } from "./commands/authoring/authoring.js";
import { addCheckCommand } from "./commands/authoring/check.js";
import { addChannelsCommands } from "./commands/channels/channels.js";
import { addPairingCommands } from "./commands/channels/pairing.js";
import { addCronCommands } from "./commands/cron/cron.js";
import { addClientCommands } from "./commands/gateway/client.js";
import { addGatewayCommands } from "./commands/gateway/gateway.js";
import { addMaintenanceCommands } from "./commands/maintenance/maintenance.js";
import { addStorageCommands } from "./commands/maintenance/storage.js";
import { addMcpCommands } from "./commands/mcp/mcp.js";
import { addInferCommands } from "./commands/models/infer.js";
import { addModelsCommands } from "./commands/models/models.js";
import { addNodesCommands } from "./commands/nodes/nodes.js";
import { addInstallCommands } from "./commands/plugins/installs.js";
import { addPluginsCommands } from "./commands/plugins/plugins.js";
import { addChatCommands } from "./commands/sessions/chat.js";
import { addSessionsCommands } from "./commands/sessions/sessions.js";
import { addToolsCommands } from "./commands/tools/tools.js";
import { addWorkersCommands } from "./commands/workers/workers.js";
import { complain, fail } from "./failure.js";
import type { Invocation } from "./invocation.js";
import { Leftovers } from "./plugin-commands/leftovers.js";
import { addPluginHelp, type Reading, runPluginCommand } from "./plugin-commands/run.js";
import { emptyProgram, hasCommand, unknownCommand } from "./program.js";
import { StrayFaults } from "./stray-faults.js";
import { Terminal } from "./terminal.js";

export const hostProgram = (invocation: Invocation): Command => {
  const program = emptyProgram(invocation.terminal);
  addPluginsCommands(program, invocation);
  addToolsCommands(program, invocation);
  addChatCommands(program, invocation);
  addModelsCommands(program, invocation);
  addInferCommands(program, invocation);
  addGatewayCommands(program, invocation);
  addSessionsCommands(program, invocation);
  addInstallCommands(program, invocation);
  addAuthoringCommands(program, invocation);
  addCheckCommand(program, invocation);
  addClientCommands(program, invocation);
  addApprovalsCommands(program, invocation);
  addCronCommands(program, invocation);
  addChannelsCommands(program, invocation);
  addPairingCommands(program, invocation);
  addMcpCommands(program, invocation);
  addWorkersCommands(program, invocation);
  addNodesCommands(program, invocation);
  addMaintenanceCommands(program, invocation);
  addStorageCommands(program, invocation);

  return program;
};

const dispatch = async (argv: ReadonlyArray<string>, terminal: Terminal, strays: StrayFaults): Promise<void> => {
  const path = commandPath(argv);
  const read = (reach: Reach): Reading => {
    const { config, plugins, rest } = splitCommandLine(argv, reach);
    const invocation: Invocation = { terminal, strays, options: { config, plugins } };
    return { invocation, program: hostProgram(invocation), args: rest.length > 0 ? rest : ["--help"] };
  };
  const leading = read("leading");

  if (hasCommand(leading.program, path)) {
    const whole = splitCommandLine(argv, "anywhere").rest.length === leading.args.length ? leading : read("anywhere");
    if (path.length < 2 && whole.args.some(isHelp)) await addPluginHelp(whole).catch(complain);
    await whole.program.parseAsync(whole.args, { from: "user" });
    return;
  }

  // A plugin's command may have a `--config` of its own, so all that follows such a command is the plugin's.
  const leftovers = new Leftovers();
  if (await runPluginCommand(leading, path, leftovers)) return;
  // No plugin has the command so far. The options after it may name the plugin that does.
  const whole = read("anywhere");
  if (whole.args.length < leading.args.length && (await runPluginCommand(whole, path, leftovers))) return;
  throw unknownCommand(leading.program, path);
};

/** Node would end a process that waits for nothing without a word. A plugin's command gets to see the first lull. */
const stall = async (): Promise<never> => {
  await once(process, "beforeExit");
  await nextTurn();
  await once(process, "beforeExit");
  throw new CliError({
    code: "command_failed",
    message: "A plugin's code is waiting for something that cannot happen any more.",
    fix: "If it asked a question, answer on standard input. Otherwise mend the plugin.",
  });
};

export const main = async (argv: ReadonlyArray<string>): Promise<never> => {
  if (process.versions.bun) (await import("./bun-streams.js")).makeStreamsAsOnNode();
  const end = argv.indexOf("--");
  const terminal = new Terminal(argv.slice(0, end < 0 ? undefined : end).includes("--json"));
  terminal.onForeignExit(() => {
    const message = "A plugin ended the process with process.exit().";
    process.exitCode = fail(
      new CliError({ code: "plugin_crashed", message, fix: "Disable plugins in turn to find it." }),
      terminal,
    );
  });
  const code = await Promise.race([dispatch(argv, terminal, new StrayFaults()), stall()]).then(
    () => Number(process.exitCode ?? 0),
    (thrown: unknown) => fail(thrown, terminal),
  );
  return terminal.exit(code);
};
