import * as Data from "effect/Data";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";

export class CliError extends Data.TaggedError("CliError")<Problem> {}

/** The command was called wrongly. */
export const misuse = (message: string, fix: string): CliError =>
  new CliError({ code: "request_invalid", message, fix });

/** Commander's parser for an option that may be given many times. */
export const repeated = (value: string, earlier: ReadonlyArray<string> = []): ReadonlyArray<string> => [
  ...earlier,
  value,
];

/** The options that choose a host. They are needed before Commander can be told what commands there are. */
interface CommandLine {
  readonly config: string | undefined;
  readonly plugins: ReadonlyArray<string>;
  /** The arguments that are left for Commander. */
  readonly rest: ReadonlyArray<string>;
}

const HOST_OPTION = /^--(config|plugin)(?:=(.*))?$/s;

export const isHelp = (word: string): boolean => word === "help" || word === "--help" || word === "-h";

/** `leading` takes these options only from before the command, and leaves later ones to a plugin's own command. */
export type Reach = "leading" | "anywhere";

export const splitCommandLine = (argv: ReadonlyArray<string>, reach: Reach): CommandLine => {
  const values: Record<string, string[]> = { config: [], plugin: [] };
  const rest: string[] = [];
  const queue = [...argv];
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    const [, name, attached] = HOST_OPTION.exec(word) ?? [];
    if (name) {
      const value = attached ?? queue.shift();
      if (!value || value.startsWith("--")) {
        throw new CliError({
          code: "request_invalid",
          message: `--${name} needs a path.`,
          fix: `Write --${name} <path>.`,
        });
      }
      values[name]?.push(value);
    } else if (word === "--" || (reach === "leading" && !word.startsWith("-"))) rest.push(word, ...queue.splice(0));
    else rest.push(word);
  }
  return { config: values.config?.at(-1), plugins: values.plugin ?? [], rest };
};

/**
 * The command that is named, such as `["nodes", "camera"]`. Asking for its help names it too. It ends at the first
 * option that is not the host's, since the next word may be that option's value.
 */
export const commandPath = (argv: ReadonlyArray<string>): ReadonlyArray<string> => {
  const path: string[] = [];
  const queue = [...argv];
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    if (isHelp(word)) continue;
    if (!word.startsWith("-")) path.push(word);
    else if (!HOST_OPTION.test(word)) break;
    else if (!word.includes("=")) queue.shift();
  }
  return path;
};
