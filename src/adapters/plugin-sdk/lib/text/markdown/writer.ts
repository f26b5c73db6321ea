import type { HtmlTagToken } from "../html-tags.js";
import {
  type MarkdownIR,
  type MarkdownLinkSpan,
  type MarkdownStyle,
  type MarkdownStyleSpan,
  withHidden,
} from "./ir.js";

/** An IR in the making. */
export class Writer {
  private body = "";
  readonly styles: MarkdownStyleSpan[] = [];
  readonly links: MarkdownLinkSpan[] = [];
  readonly htmlTags: HtmlTagToken[] = [];
  /** The line breaks at the end are only counted: looking into the growing string would flatten it each time. */
  breaks = 0;

  get text(): string {
    return this.body + "\n".repeat(this.breaks);
  }

  get at(): number {
    return this.body.length + this.breaks;
  }

  write(text: string): void {
    let count = 0;
    while (text[text.length - 1 - count] === "\n") count++;
    if (count < text.length) this.body = this.text + text.slice(0, text.length - count);
    this.breaks = count + (count === text.length ? this.breaks : 0);
  }

  /** Makes sure of a new line (1) or a blank one (2). */
  endWith(breaks: number): void {
    if (this.at > 0) this.write("\n".repeat(Math.max(0, breaks - this.breaks)));
  }

  /** Styles what has been written since `start`. */
  style(style: MarkdownStyle, start: number, language?: string): void {
    this.styles.push({ start, end: this.at, style, ...(language && { language }) });
  }

  append(ir: MarkdownIR): void {
    const shift = <S extends { start: number; end: number }>(span: S): S => ({
      ...span,
      start: span.start + this.at,
      end: span.end + this.at,
    });
    for (const span of ir.styles) this.styles.push(shift(span));
    for (const link of ir.links) this.links.push(withHidden(shift(link), "origin", link.origin));
    for (const tag of ir.htmlTags ?? []) this.htmlTags.push(shift(tag));
    this.write(ir.text);
  }
}
