import * as Data from "effect/Data";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";

export class CliError extends Data.TaggedError("CliError")<Problem> {}

/** The options that choose a host. They are needed before Commander can be told what commands there are. */
export interface CommandLine {
  readonly config: string | undefined;
  readonly plugins: ReadonlyArray<string>;
  /** The arguments that are left for Commander. */
  readonly rest: ReadonlyArray<string>;
}

/** `leading` takes these options only from before the command, and leaves later ones to a plugin's own command. */
export const splitCommandLine = (argv: ReadonlyArray<string>, reach: "leading" | "anywhere"): CommandLine => {
  const values: Record<string, string[]> = { config: [], plugin: [] };
  const rest: string[] = [];
  const queue = [...argv];
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    const [, name, attached] = /^--(config|plugin)(?:=(.*))?$/s.exec(word) ?? [];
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

/** The command that is named, such as `["nodes", "camera"]`. Asking for its help names it too. */
export const commandWords = ({ rest }: CommandLine): ReadonlyArray<string> =>
  rest.filter((word) => !word.startsWith("-") && word !== "help");
