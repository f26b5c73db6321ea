import { CommanderError } from "commander";
import { textAt } from "../../domain/data.js";
import { locatedMessage, type Problem } from "../../domain/diagnostics/diagnostic.js";
import { messageOf, plainText, stackOf } from "../../domain/text.js";
import type { Terminal } from "./terminal.js";

const isProblem = (thrown: unknown): thrown is Error & Problem & { readonly pluginId?: string } =>
  thrown instanceof Error && "fix" in thrown;

const asText = (thrown: unknown): string => {
  if (!isProblem(thrown)) return stackOf(thrown) ?? messageOf(thrown);
  const whose = thrown.pluginId && thrown.code !== "plugin_required" ? `plugin ${thrown.pluginId}: ` : "";
  // A gateway's refusal has the protocol's broad code outside, and the one that the manual lists inside.
  const code = textAt(thrown, "details", "problem", "code") ?? thrown.code;
  return `${whose}${locatedMessage(thrown)} [${code}]\n  Fix: ${thrown.fix}`;
};

const asJson = (thrown: unknown): object => {
  if (isProblem(thrown)) return { ...thrown, _tag: undefined, message: locatedMessage(thrown) };
  if (!(thrown instanceof CommanderError)) return { message: messageOf(thrown) };
  return {
    message: thrown.message.replace(/^error: /, ""),
    code: "request_invalid",
    fix: "Add --help to see how the command is used.",
  };
};

export const complain = (thrown: unknown): void => void process.stderr.write(`error: ${plainText(asText(thrown))}\n`);

/** What `--json` prints for a failure. */
export const failureJson = (thrown: unknown): object => ({
  ok: false,
  error: { type: "cli_error", ...asJson(thrown) },
});

/** Says what went wrong, and gives the exit code. Commander has already told standard error of its own errors. */
export const fail = (thrown: unknown, terminal: Terminal): number => {
  const usage = thrown instanceof CommanderError ? thrown : undefined;
  if (usage?.exitCode === 0) return 0;
  if (terminal.wantsJson) terminal.json(failureJson(thrown));
  else if (!usage) complain(thrown);
  return usage?.exitCode ?? 1;
};
