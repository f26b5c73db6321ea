/** The manual's command lines, and the CLI's own tree of commands to hold them against. */
import { join } from "node:path";
import type { Command } from "commander";
import { splitCommandLine } from "../../../src/adapters/cli/command-line.js";
import { hostProgram } from "../../../src/adapters/cli/main.js";
import { childNamed, groupAt } from "../../../src/adapters/commander/tree.js";
import { createHost } from "../../../src/adapters/presets/promise.js";
import { scratch } from "../../support/scratch.js";
import { root } from "../package/install.js";
import { type Example, examplesIn } from "./pages.js";

/** With the commands of the bundled plugin and of the examples. None of it is run, so it needs no terminal. */
export const wholeProgram = async () => {
  const program = hostProgram({ options: { plugins: [] } } as any);
  const config = { plugins: { entries: { "memory-core": { required: true } } } };
  const plugins = [join(root, "examples/plugins/disk-space")];
  const host = await createHost({ config, plugins, storage: "memory", stateDir: scratch() });
  for (const { args } of host.plugins.registrations("registerCli")) {
    const [registrar, { parentPath = [] }] = args;
    await registrar({ program: groupAt(program, parentPath), config } as any);
  }
  await host.close();
  return program;
};

/** Up to a comment, an ellipsis, a pipe, a redirection or the quote around the whole command. `<id>` and `[--all]` are words too. */
const wordsOf = (line: string) => {
  const words = line.match(/(?:'[^']*'|"[^"]*"|<\w[^>]*>|[^\s'"])+|['"].*/g) ?? [];
  const end = words.findIndex((word) => /^([#&|;>…]|<(?!\w)|'[^']*$|"[^"]*$)/.test(word));
  return words.slice(0, end < 0 ? undefined : end).map((word) => word.replace(/^\[(?=-)|[\])]$/g, ""));
};

const linesOf = ({ language, code }: Example, program: Command): string[][] => {
  if (language === "json") {
    const servers = Object.values<any>(JSON.parse(code).mcpServers ?? {});
    return servers.filter(({ command }) => command === "chela").map(({ args }) => args);
  }
  if (language === "inline") {
    // A sentence may leave out the program's name, as in `plugins list`.
    const [first, ...rest] = wordsOf(code);
    if (rest.length === 0) return [];
    return first === "chela" ? [rest] : childNamed(program, first) && first !== "node" ? [[first, ...rest]] : [];
  }
  const lines = code.replaceAll("\\\n", " ").matchAll(/(?<=^ *|\$ |npx |[|&] |\$\(|-c ')chela (.*)/gm);
  return Array.from(lines, ([, line]) => wordsOf(line));
};

export const commandLines = (program: Command) =>
  examplesIn("sh", "console", "text", "json", "inline").flatMap((example) =>
    linesOf(example, program).map((words) => ({ at: example.at, words })),
  );

/** The first word that is no command, flag or argument where it stands. */
export const unknownWord = (program: Command, words: string[]) => {
  const queue = [...splitCommandLine(words, "anywhere").rest];
  let command = program;
  let given = 0;
  for (let word = queue.shift(); word !== undefined && word !== "--"; word = queue.shift()) {
    const child = given === 0 && childNamed(command, word);
    if (child) command = child;
    // Such a command, as `channels add`, leaves the rest of its line to a plugin.
    else if ((command as any)._allowUnknownOption) return undefined;
    else if (/^--?\w/.test(word)) {
      const options = command.createHelp().visibleOptions(command);
      const option = options.find(({ long, short }) => [long, short].includes(word.split("=")[0]));
      if (!option) return word;
      if (option.required || (option.optional && !queue[0]?.startsWith("-"))) queue.shift();
    } else if (++given > command.registeredArguments.length && !command.registeredArguments.at(-1)?.variadic) {
      return word;
    }
  }
  return undefined;
};
