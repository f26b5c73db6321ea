import { type Command, Option } from "commander";
import * as Effect from "effect/Effect";
import type { AgentToolResult } from "../../../../domain/contract/tools.js";
import { messageOf, plainLine } from "../../../../domain/text.js";
import type { Caller } from "../../../../domain/tools/call.js";
import { toJson } from "../../../../domain/tools/result.js";
import type { Explained } from "../../../../domain/trace/step.js";
import { Tools } from "../../../../services/plugins/tools.js";
import type { ApproveFunction } from "../../../../services/ports/approver.js";
import { toolHost } from "../../../presets/cli.js";
import { CliError } from "../../command-line.js";
import { failureJson } from "../../failure.js";
import { blameLivePlugins, type Invocation, runOn } from "../../invocation.js";
import { readJsonArgument } from "../../json-argument.js";
import { clip, type Terminal, table } from "../../terminal.js";

interface Flags {
  readonly agent?: string;
  readonly sessionKey?: string;
  readonly args?: string;
  readonly params?: string;
  readonly explain?: boolean;
}

const callerOf = ({ agent, sessionKey }: Flags): Caller => ({ agentId: agent, sessionKey });

const asText = ({ content }: AgentToolResult): ReadonlyArray<string> =>
  content.map((block) => (block.type === "text" ? block.text : `[${block.mimeType} image; --json has its data]`));

const asJson = (toolName: string, result: AgentToolResult, more?: object): string => {
  try {
    return `${toJson({ ok: true, toolName, result, ...more }, 2)}\n`;
  } catch (thrown) {
    throw new CliError({
      code: "tool_output_invalid",
      message: plainLine(`${toolName} ran, but its result cannot be written as JSON: ${messageOf(thrown)}`),
      fix: "Correct the tool, or leave out --json.",
    });
  }
};

const printExplained = async (terminal: Terminal, toolName: string, told: Explained): Promise<void> => {
  const { trace } = told;
  if (!terminal.wantsJson) {
    terminal.print(...(await import("./trace.js")).traceLines(trace), "");
    if (!told.ok) throw told.error;
    terminal.print(...asText(told.result));
  } else if (told.ok) terminal.raw(asJson(toolName, told.result, { trace }));
  else {
    terminal.json({ ...failureJson(told.error), trace });
    process.exitCode = 1;
  }
};

/** Without a terminal there is nobody to ask, and a call that needs approval is blocked. */
const approverAtTerminal = async (): Promise<ApproveFunction | undefined> => {
  const { atTerminal, TerminalApprover } = await import("../../../approvals/terminal-approver.js");
  return atTerminal() ? new TerminalApprover(process.stdin, process.stderr).approve : undefined;
};

export const addToolsCommands = (program: Command, invocation: Invocation): void => {
  const { terminal, options } = invocation;
  const withTools = <A, E>(
    use: (tools: Tools["Type"]) => Effect.Effect<A, E>,
    approver?: ApproveFunction,
  ): Promise<A> =>
    runOn(
      toolHost({ ...options, approver }),
      Effect.zipRight(blameLivePlugins(invocation), Effect.flatMap(Tools, use)),
    );
  const tools = program.command("tools").description("List and call tools, without a gateway");
  const subcommand = (name: string, description: string): Command =>
    tools
      .command(name)
      .description(description)
      .option("--agent <id>", "as this agent, under its tool policy")
      .option("--session-key <key>", "in this session")
      .option("--json", "print JSON");

  subcommand("list", "List the tools that may be called").action(async (flags: Flags) => {
    const listed = await withTools((service) => service.list(callerOf(flags)));
    const rows = listed.map(({ name, pluginId = "", description }) => [name, pluginId, clip(description, 80)]);
    if (terminal.wantsJson) terminal.json({ tools: listed });
    else if (rows.length === 0) terminal.print('No tools are offered. Run "chela plugins doctor" to see why.');
    else terminal.print(...table([["TOOL", "PLUGIN", "DESCRIPTION"], ...rows]));
  });

  subcommand("invoke", "Call a tool, through every policy and hook")
    .argument("<name>")
    .argument("[args]", "a JSON or JSON5 object, or - to read it from standard input")
    .option("--args <json>", "the same as [args]")
    .option("--explain", "show each policy and hook that the call meets, with its verdict, changes and time")
    .addOption(new Option("--params <json>").hideHelp())
    .action(async (toolName: string, given: string | undefined, flags: Flags) => {
      const [text, another] = [given, flags.args, flags.params].filter((value) => value !== undefined);
      if (another !== undefined) {
        throw new CliError({
          code: "request_invalid",
          message: "The arguments are given twice.",
          fix: "Give them once.",
        });
      }
      const args = await readJsonArgument("arguments", text);
      // Arguments that were read from standard input have used it up.
      const approver = text === "-" ? undefined : await approverAtTerminal();
      if (flags.explain) {
        const told = await withTools((service) => service.explain(toolName, args, callerOf(flags)), approver);
        return printExplained(terminal, toolName, told);
      }
      const result = await withTools((service) => service.invoke(toolName, args, callerOf(flags)), approver);
      if (terminal.wantsJson) terminal.raw(asJson(toolName, result));
      else terminal.print(...asText(result));
    });
};
