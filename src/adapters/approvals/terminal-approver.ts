import { createInterface, type Interface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { isatty } from "node:tty";
import type { ApprovalPrompt } from "../../domain/approvals/pending.js";
import type { ApprovalDecision } from "../../domain/contract/hooks.js";
import { plainText } from "../../domain/text.js";
import type { ApproveFunction } from "../../services/ports/approver.js";
import { describeApproval } from "./describe.js";

const ANSWERS: Readonly<Record<ApprovalDecision, { readonly label: string; readonly words: ReadonlyArray<string> }>> = {
  "allow-once": { label: "[y]es, once", words: ["y", "yes", "allow-once"] },
  "allow-always": { label: "[a]lways", words: ["a", "always", "allow-always"] },
  deny: { label: "[n]o", words: ["n", "no", "deny"] },
};

/** Whether there is a person to read a question, and to type the answer. */
export const atTerminal = (): boolean => isatty(0) && isatty(2);

/** Puts requests to a person, one at a time. A line that is typed while nothing is asked answers nothing. */
export class TerminalApprover {
  private lines: Interface | undefined;
  private inputEnded = false;
  private queue: Promise<unknown> = Promise.resolve();
  /** The last question went away unanswered, so the next line may have been meant for it. */
  private interrupted = false;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
  ) {}

  /** Rejects if the request ends first. The end of input denies. */
  readonly approve = ((request, { signal }) => {
    const turn = this.queue.then(() => this.ask(request, signal));
    this.queue = turn.catch(() => {});
    return turn;
  }) satisfies ApproveFunction;

  /** Starts reading, which `approve` otherwise leaves until it first asks. */
  listen(): Interface {
    // The terminal keeps its own line editing, and Ctrl-C stays a signal.
    this.lines ??= createInterface({ input: this.input, terminal: false }).on("close", () => {
      this.inputEnded = true;
    });
    return this.lines;
  }

  /** Prints news between questions, never in the middle of one. */
  tell(line: string): void {
    this.queue = this.queue.then(() => this.output.write(`${plainText(line)}\n`));
  }

  private async ask(request: ApprovalPrompt, signal: AbortSignal): Promise<ApprovalDecision> {
    signal.throwIfAborted();
    if (this.interrupted) await this.read("Another request is waiting. Press Enter to see it. ", signal);
    this.interrupted = false;
    this.output.write(plainText(`\n${describeApproval(request).join("\n")}\n`));
    const { allowedDecisions } = request;
    const question = `Allow? ${allowedDecisions.map((decision) => ANSWERS[decision].label).join(" / ")}: `;
    for (;;) {
      const line = await this.read(question, signal);
      if (line === undefined) return "deny";
      const decision = allowedDecisions.find((offer) => ANSWERS[offer].words.includes(line.trim().toLowerCase()));
      if (decision) return decision;
    }
  }

  /** Gives nothing at the end of input. */
  private read(question: string, signal: AbortSignal): Promise<string | undefined> {
    signal.throwIfAborted();
    const lines = this.listen();
    if (this.inputEnded) return Promise.resolve(undefined);
    this.output.write(question);
    return new Promise((resolve, reject) => {
      const answer = (line?: string): void => {
        lines.off("line", answer).off("close", answer);
        signal.removeEventListener("abort", withdraw);
        resolve(line);
      };
      const withdraw = (): void => {
        lines.off("line", answer).off("close", answer);
        this.interrupted = true;
        this.output.write("\nThat request has ended.\n");
        reject(signal.reason);
      };
      lines.on("line", answer).on("close", answer);
      signal.addEventListener("abort", withdraw, { once: true });
    });
  }
}
