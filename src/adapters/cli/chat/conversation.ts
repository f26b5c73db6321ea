import { randomUUID } from "node:crypto";
import { createInterface, type Interface } from "node:readline";
import { PassThrough } from "node:stream";
import { type PendingApproval, promptOf } from "../../../domain/approvals/pending.js";
import type { ChatEvent } from "../../../domain/chat/wire.js";
import type { ApprovalDecision } from "../../../domain/contract/hooks.js";
import type { AgentEvent } from "../../../domain/turns/events.js";
import { atTerminal, TerminalApprover } from "../../approvals/terminal-approver.js";
import { GatewayRequestError } from "../client/errors.js";
import { complain } from "../failure.js";
import type { Invocation } from "../invocation.js";
import { INTERRUPTED } from "./agent.js";
import { type Line, type LineFlags, withLine } from "./line.js";
import { Transcript } from "./transcript.js";

export interface ChatFlags extends LineFlags {
  readonly agent?: string;
  readonly sessionKey?: string;
  readonly thinking?: string;
}

interface Run {
  streamed: string;
  isStopping: boolean;
  readonly end: (last: ChatEvent) => void;
}

/** At a terminal, these do not wait for the turn that they are about. */
const URGENT = /^\s*\/(stop|approve)\b/i;
const LEAVING = /^\s*\/(exit|quit)\s*$/i;

/** The approver reads only the lines that are typed while it asks. */
const newAsking = () => {
  const answers = new PassThrough();
  return { answers, person: new TerminalApprover(answers, process.stderr) };
};

/** Sends lines one at a time, each once the last has been answered. */
class Conversation {
  private readonly isInteractive = atTerminal();
  private readonly runs = new Map<string, Run>();
  private asking = newAsking();
  /** Set while the person is being asked for approval. */
  private question: AbortController | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private urgent: Promise<void> | undefined;
  private hasLeft = false;
  private inputEnded = false;

  constructor(
    private readonly line: Line,
    private readonly transcript: Transcript,
    private readonly flags: ChatFlags,
  ) {}

  async hold(): Promise<void> {
    const { isInteractive: terminal } = this;
    if (terminal) this.transcript.note("/help lists the commands. Ctrl-C stops a turn, and Ctrl-D leaves.");
    const input = createInterface({ input: process.stdin, ...(terminal && { output: process.stderr }), terminal });
    const interrupt = (): void => this.interrupt(input);
    const closed = new Promise<void>((resolve) => input.once("close", resolve)).then(() => {
      this.inputEnded = true;
      this.asking.answers.end();
      return this.queue;
    });
    input.on("line", (text) => this.take(text, input)).on("SIGINT", interrupt);
    process.on("SIGINT", interrupt);
    this.prompt(input);
    try {
      await Promise.race([closed, this.line.lost]);
    } finally {
      process.off("SIGINT", interrupt);
      this.leave(input);
    }
  }

  hear(event: string, payload: unknown): void {
    if (event !== "chat" && event !== "agent") return;
    const run = this.runs.get((payload as ChatEvent | AgentEvent).runId);
    if (run && event === "chat") this.onChat(run, payload as ChatEvent);
    else if (run) this.onAgent(payload as AgentEvent);
  }

  private onChat(run: Run, event: ChatEvent): void {
    if (event.state === "delta") {
      run.streamed = event.message?.content[0]?.text ?? "";
      this.transcript.delta(event);
    } else run.end(event);
  }

  private onAgent({ stream, data }: AgentEvent): void {
    if (stream === "approval") this.ask(data.approval).catch(complain);
    if (stream === "compaction" && data.phase === "start") this.transcript.note("[compacting]");
    if (stream !== "tool") return;
    if (data.phase === "result") this.question?.abort();
    this.transcript.tool(data);
  }

  private prompt(input: Interface): void {
    if (this.isInteractive && !this.inputEnded && !this.hasLeft) input.prompt();
  }

  private take(text: string, input: Interface): void {
    if (this.isInteractive && this.runs.size > 0 && URGENT.test(text)) this.urgent = this.say(text);
    else if (this.question) this.asking.answers.write(`${text}\n`);
    else {
      this.queue = this.queue.then(async () => {
        if (LEAVING.test(text)) this.leave(input);
        if (text.trim() && !this.hasLeft) await this.say(text);
        await this.urgent;
        this.prompt(input);
      });
    }
  }

  private leave(input: Interface): void {
    this.hasLeft = true;
    input.close();
  }

  /** Stops the turn. With none, or with piped input, it also leaves; a turn that will not stop is left behind. */
  private interrupt(input: Interface): void {
    const isIdle = this.runs.size === 0;
    if (isIdle && input.line) return void input.write(null, { ctrl: true, name: "u" });
    if (!this.isInteractive) process.exitCode = INTERRUPTED;
    if (isIdle || !this.isInteractive) this.leave(input);
    for (const [runId, run] of this.runs) {
      if (run.isStopping) {
        this.leave(input);
        run.end({ runId, seq: 0, state: "aborted" });
      }
      run.isStopping = true;
      this.line.call("sessions.abort", { runId }).catch(complain);
    }
  }

  private async say(message: string): Promise<void> {
    const { agent: agentId, sessionKey = "main", thinking } = this.flags;
    const runId = randomUUID();
    const ended = new Promise<ChatEvent>((end) => this.runs.set(runId, { streamed: "", isStopping: false, end }));
    let failed = true;
    try {
      await this.line.call("chat.send", { message, agentId, sessionKey, thinking, idempotencyKey: runId });
      const last = await ended;
      this.transcript.end(last, this.runs.get(runId)?.streamed ?? "");
      failed = last.problem !== undefined;
    } catch (thrown) {
      // A lost connection ends the whole command, and is told there.
      if (thrown instanceof GatewayRequestError) complain(thrown);
    }
    this.runs.delete(runId);
    if (this.runs.size === 0) {
      this.question?.abort();
      if (!this.inputEnded) this.asking = newAsking();
    }
    if (failed && !this.isInteractive) process.exitCode ??= 1;
  }

  /** Piped lines were written before the question, so none of them answers it. */
  private async ask(pending: PendingApproval): Promise<void> {
    let decision: ApprovalDecision | undefined = "deny";
    if (this.isInteractive) {
      this.transcript.endLine();
      const question = new AbortController();
      this.question = question;
      decision = await this.asking.person.approve(promptOf(pending), question).catch(() => undefined);
      if (this.question === question) this.question = undefined;
    } else this.transcript.note(`[denied, since approval needs a terminal] ${pending.request.title}`);
    if (decision) await this.line.call("plugin.approval.resolve", { id: pending.id, decision });
  }
}

export const converse = (invocation: Invocation, flags: ChatFlags): Promise<void> => {
  let conversation: Conversation | undefined;
  const onEvent = (event: string, payload: unknown): void => conversation?.hear(event, payload);
  return withLine(invocation, flags, { caps: ["tool-events"], onEvent }, (line) => {
    conversation = new Conversation(line, new Transcript(invocation.terminal), flags);
    return conversation.hold();
  });
};
