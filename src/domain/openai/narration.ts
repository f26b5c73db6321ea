import { SILENCE } from "../turns/turn.js";

/**
 * Joins the texts of a turn's answers into the one text that a stream can carry, with a blank line between them. Text
 * that may yet turn out to be the word for silence is held back.
 */
export class Narration {
  private answer = "";
  private told = 0;
  private hasSpoken = false;

  /** From an `assistant` event. It gives what to send. */
  next(text: string, delta: string): string {
    const rest = text.length === delta.length ? this.close() : "";
    this.answer = text;
    return rest + (this.told === 0 && SILENCE.startsWith(text.trim()) ? "" : this.untold());
  }

  /** Ends the present answer, and gives what was held back of it. */
  close(): string {
    const rest = [SILENCE, ""].includes(this.answer.trim()) ? "" : this.untold();
    this.answer = "";
    this.told = 0;
    return rest;
  }

  private untold(): string {
    const fresh = (this.hasSpoken && this.told === 0 ? "\n\n" : "") + this.answer.slice(this.told);
    this.told = this.answer.length;
    this.hasSpoken = true;
    return fresh;
  }
}
