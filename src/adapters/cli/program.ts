import { Command } from "commander";
import { PLUGIN_API_VERSION } from "../../domain/contract/api.js";
import { HOST_COMMANDS } from "../../domain/registrations/rows/commands.js";
import { nearest, plainText } from "../../domain/text.js";
import { childNamed } from "../commander/tree.js";
import { nativeRequire } from "../loader/installation.js";
import { CliError } from "./command-line.js";
import type { Terminal } from "./terminal.js";

/** The root, with no commands yet. */
export const emptyProgram = (terminal: Terminal): Command => {
  const { version } = nativeRequire("../../../package.json") as { version: string };
  return new Command("chela")
    .description("Runs OpenClaw plugins, without OpenClaw")
    .version(`${version} (plugin API ${PLUGIN_API_VERSION})`)
    .option("--config <file>", "the config (default: CHELA_CONFIG_PATH, OPENCLAW_CONFIG_PATH, ~/.chela/chela.json5)")
    .option("--plugin <folder>", "load and enable this plugin too; may be repeated")
    .enablePositionalOptions()
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: (text) => terminal.raw(plainText(text)),
      writeErr: (text) => process.stderr.write(plainText(text)),
      outputError: (text, write) =>
        write(
          /unknown option '--(config|plugin)[=']/.test(text)
            ? `${text}  Fix: Put Chela's --config and --plugin before a plugin's command.\n`
            : text,
        ),
    })
    .exitOverride();
};

/** Only the host's groups are looked into: after any other command, the next word may be an argument. */
export const hasCommand = (program: Command, [first, second]: ReadonlyArray<string>): boolean => {
  const root = childNamed(program, first);
  if (!root) return first === undefined;
  const isGroup =
    HOST_COMMANDS.includes(root.name()) && root.commands.length > 0 && root.registeredArguments.length === 0;
  return second === undefined || !isGroup || childNamed(root, second) !== undefined;
};

export const unknownCommand = (program: Command, [first = "", second = ""]: ReadonlyArray<string>): CliError => {
  const group = childNamed(program, first);
  const [prefix, word] = group ? [`chela ${first}`, second] : ["chela", first];
  const others = (group ?? program).commands.map((command) => command.name()).filter((name) => name !== word);
  const guess = nearest(word, others);
  return new CliError({
    code: "request_invalid",
    message: `Unknown command: ${prefix} ${word}`,
    fix: guess
      ? `Did you mean "${guess}"?`
      : `Run "${prefix} --help" for the commands. If this is a plugin's, run "chela plugins doctor".`,
  });
};
