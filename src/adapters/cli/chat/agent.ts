import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { type AgentOutcome, spokenText } from "../../../domain/chat/wire.js";
import { messageOf } from "../../../domain/text.js";
import { atTerminal, TerminalApprover } from "../../approvals/terminal-approver.js";
import { misuse } from "../command-line.js";
import type { Invocation } from "../invocation.js";
import { type Line, type LineFlags, withLine } from "./line.js";

const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;

/** The shell's code for a command that Ctrl-C ended. */
export const INTERRUPTED = 130;

export interface AgentFlags extends LineFlags {
  readonly message?: string;
  readonly messageFile?: string;
  readonly agent?: string;
  readonly sessionKey?: string;
  readonly sessionId?: string;
  readonly model?: string;
  readonly thinking?: string;
  readonly channel?: string;
  readonly deliver?: boolean;
  readonly to?: string;
  readonly replyTo?: string;
  readonly replyChannel?: string;
  readonly replyAccount?: string;
  /** In seconds. */
  readonly timeout?: number;
}

const readMessage = async (path: string): Promise<string> => {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > MAX_MESSAGE_BYTES) throw new Error("it is over 4 MiB");
      chunks.push(chunk);
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (thrown) {
    throw misuse(`The message cannot be read from ${path}: ${messageOf(thrown)}.`, "Name a UTF-8 text file.");
  }
};

export const runAgent = async (invocation: Invocation, flags: AgentFlags): Promise<void> => {
  const { messageFile, agent: agentId, sessionKey, sessionId, model, thinking, channel, deliver, timeout } = flags;
  const message = messageFile === undefined ? flags.message : await readMessage(messageFile);
  if (!message?.trim()) throw misuse("There is no message.", 'Give one with -m "text", or --message-file.');
  // A script would take the model's answer for a compaction.
  if (/^\s*\/compact(\s|:|$)/i.test(message)) {
    const fix = `Send it in "chela chat", or run: chela gateway call sessions.compact --params '{"key":"<key>"}'`;
    throw misuse("This command runs no /compact.", fix);
  }
  const runId = randomUUID();
  const params = { message, agentId, sessionKey, sessionId, model, thinking, channel, timeout };
  const { to, replyTo, replyChannel, replyAccount: replyAccountId } = flags;
  const delivery = { deliver, to, replyTo, replyChannel, replyAccountId };

  const turn = async (line: Line): Promise<AgentOutcome> => {
    // A second Ctrl-C finds no listener, and ends the process.
    const abort = (): void => {
      process.exitCode = INTERRUPTED;
      line.call("sessions.abort", { runId }).catch(() => {});
    };
    process.once("SIGINT", abort);
    return line
      .call<AgentOutcome>("agent", { ...params, ...delivery, idempotencyKey: runId })
      .finally(() => process.off("SIGINT", abort));
  };
  const canAsk = atTerminal() && messageFile !== "-";
  const approver = canAsk ? new TerminalApprover(process.stdin, process.stderr).approve : undefined;
  const { terminal, options } = invocation;
  try {
    const outcome = await withLine({ ...invocation, options: { ...options, approver } }, flags, {}, turn);
    const payloads = outcome.result.payloads.map((payload) => ({
      ...payload,
      mediaUrl: payload.mediaUrl ?? undefined,
    }));
    if (terminal.wantsJson) terminal.json(outcome);
    else if (payloads.length > 0) terminal.print(spokenText({ payloads }));
    else process.stderr.write("The agent gave no reply.\n");
  } catch (thrown) {
    if (process.exitCode !== INTERRUPTED) throw thrown;
    if (terminal.wantsJson) terminal.json({ runId, status: "error", summary: "aborted" });
    else process.stderr.write("\nThe turn was aborted.\n");
  }
};
