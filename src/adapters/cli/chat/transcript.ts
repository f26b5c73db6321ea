import type { ChatEvent } from "../../../domain/chat/wire.js";
import { textAt } from "../../../domain/data.js";
import { plainText } from "../../../domain/text.js";
import type { AgentEvent } from "../../../domain/turns/events.js";
import { clip, type Terminal } from "../terminal.js";

const WIDTH = 160;

/** Shows runs to a person: answers on standard output, all else on standard error. No text of theirs drives the terminal. */
export class Transcript {
  private isMidLine = false;

  constructor(private readonly terminal: Terminal) {}

  note(line: string): void {
    this.endLine();
    process.stderr.write(`${plainText(line)}\n`);
  }

  endLine(): void {
    if (this.isMidLine) this.write("\n");
  }

  delta({ deltaText = "", replace }: ChatEvent): void {
    if (replace) this.endLine();
    this.write(deltaText);
  }

  tool({ phase, name, args, isError, result }: AgentEvent["data"]): void {
    const said = textAt(result, "content", 0, "text") ?? "";
    if (phase === "start") this.note(clip(`[${name}] ${JSON.stringify(args ?? {})}`, WIDTH));
    else if (phase === "result") this.note(clip(`[${name}] ${isError ? "failed:" : "->"} ${said}`, WIDTH));
  }

  /** `streamed` is the answer that deltas have shown already. */
  end({ state, message, problem }: ChatEvent, streamed: string): void {
    const text = message?.content[0]?.text ?? "";
    const at = streamed ? text.lastIndexOf(streamed) : -1;
    const rest = at < 0 ? text : (text.slice(0, at) + text.slice(at + streamed.length)).trim();
    this.endLine();
    if (state === "aborted") this.note("[stopped]");
    else if (problem) this.note(`error: ${problem.message} [${problem.code}]\n  Fix: ${problem.fix}`);
    else if (rest) this.terminal.print(rest);
  }

  private write(text: string): void {
    const plain = plainText(text);
    this.terminal.raw(plain);
    if (plain) this.isMidLine = !plain.endsWith("\n");
  }
}
