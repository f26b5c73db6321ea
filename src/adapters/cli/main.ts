import { Command, CommanderError } from "commander";
import { PLUGIN_API_VERSION } from "../../domain/contract/api.js";
import { formatDiagnostic, locatedMessage, type Problem } from "../../domain/diagnostics/diagnostic.js";
import { plainText } from "../../domain/text.js";
import { nativeRequire } from "../loader/installation.js";
import { type CommandLine, commandWords, splitCommandLine } from "./command-line.js";
import { addGatewayCommands } from "./commands/gateway.js";
import { addPluginsCommands } from "./commands/plugins.js";
import { addToolsCommands } from "./commands/tools.js";
import type { Invocation } from "./invocation.js";
import { childNamed } from "./plugin-commands/attach.js";
import { addPluginHelp, runPluginCommand } from "./plugin-commands/run.js";
import { StrayFaults } from "./stray-faults.js";
import { Terminal } from "./terminal.js";

const buildProgram = (invocation: Invocation): Command => {
  const { version } = nativeRequire("../../../package.json") as { version: string };
  const program = new Command("chela")
    .description("Runs OpenClaw plugins, without OpenClaw")
    .version(`${version} (plugin API ${PLUGIN_API_VERSION})`)
    .option("--config <file>", "the config (default: CHELA_CONFIG_PATH, OPENCLAW_CONFIG_PATH, ~/.chela/chela.json5)")
    .option("--plugin <folder>", "load and enable this plugin too; may be repeated")
    .enablePositionalOptions()
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: (text) => invocation.terminal.raw(plainText(text)),
      writeErr: (text) => process.stderr.write(plainText(text)),
    })
    .exitOverride();
  addPluginsCommands(program, invocation);
  addToolsCommands(program, invocation);
  addGatewayCommands(program, invocation);
  return program;
};

const isProblem = (thrown: unknown): thrown is Error & Problem => thrown instanceof Error && "fix" in thrown;

const complain = (thrown: unknown): void => {
  const text = isProblem(thrown)
    ? formatDiagnostic({ ...thrown, message: thrown.message })
    : ((thrown as Error)?.stack ?? String(thrown));
  process.stderr.write(`error: ${plainText(text)}\n`);
};

const dispatch = async (argv: ReadonlyArray<string>, shared: Omit<Invocation, "options">): Promise<void> => {
  const invocationFor = ({ config, plugins }: CommandLine): Invocation => ({ ...shared, options: { config, plugins } });
  const whole = splitCommandLine(argv, "anywhere");
  const program = buildProgram(invocationFor(whole));
  const [first, second] = commandWords(whole);
  const own = childNamed(program, first);
  // The second word may be an option's value, as in `gateway --port 0`.
  const isOwn =
    own && (second === undefined || childNamed(own, second) || !whole.rest.join(" ").includes(`${first} ${second}`));

  if (first !== undefined && !isOwn) {
    // A plugin's command may have a `--config` of its own, so such options after it are first left to the plugin.
    const leading = splitCommandLine(argv, "leading");
    for (const line of leading.rest.length === whole.rest.length ? [whole] : [leading, whole]) {
      if (await runPluginCommand(program, line, invocationFor(line))) return;
    }
  }
  if (!own && !whole.rest.some((word) => word === "--version" || word === "-V")) {
    await addPluginHelp(program, invocationFor(whole)).catch(complain);
  }
  await program.parseAsync(whole.rest.length > 0 ? whole.rest : ["--help"], { from: "user" });
};

/** Says what went wrong, and gives the exit code. Commander has already told of its own errors. */
const fail = (thrown: unknown, terminal: Terminal): number => {
  const usage = thrown instanceof CommanderError ? thrown : undefined;
  if (usage?.exitCode === 0) return 0;
  if (terminal.wantsJson) {
    const error = isProblem(thrown)
      ? { ...thrown, _tag: undefined, message: locatedMessage(thrown) }
      : { message: (thrown as Error)?.message ?? String(thrown), ...(usage && { code: "request_invalid" }) };
    terminal.json({ ok: false, error: { type: "cli_error", ...error } });
  } else if (!usage) complain(thrown);
  return usage?.exitCode ?? 1;
};

export const main = async (argv: ReadonlyArray<string>): Promise<never> => {
  const terminal = new Terminal(argv.includes("--json"));
  const code = await dispatch(argv, { terminal, strays: new StrayFaults() }).then(
    () => Number(process.exitCode ?? 0),
    (thrown: unknown) => fail(thrown, terminal),
  );
  return terminal.exit(code);
};
