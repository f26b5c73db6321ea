import { tokenizeHtmlTags } from "../html-tags.js";
import { type MarkdownLinkSpan, type MarkdownParseOptions, type MarkdownStyle, withHidden } from "./ir.js";
import type { Token } from "./parser.js";
import type { Writer } from "./writer.js";

const EMPHASIS: Record<string, MarkdownStyle | undefined> = { strong: "bold", em: "italic", s: "strikethrough" };

/** `__name__` as a member, an argument, or something called or indexed. */
const isDunder = (tokens: ReadonlyArray<Token>, at: number): boolean =>
  tokens[at]?.markup === "__" &&
  tokens[at + 2]?.type === "strong_close" &&
  /^[a-z]\w*$/i.test(tokens[at + 1]?.content ?? "") &&
  (/[.(]/.test(tokens[at - 1]?.content.at(-1) ?? "") || /^[([]/.test(tokens[at + 3]?.content ?? ""));

/** Writes the content of one paragraph, heading or cell. */
export const writeInline = (out: Writer, tokens: ReadonlyArray<Token>, options: MarkdownParseOptions): void => {
  const opened: number[] = [];
  const underlines: number[] = [];
  const texts = options.enableSpoilers ? tokens.filter(({ type }) => type === "text") : [];
  let bars = texts.reduce((count, { content }) => count + content.split("||").length - 1, 0);
  let spoiler: number | undefined;
  let link: Token | undefined;

  const writeText = (text: string): void => {
    for (const [index, part] of (bars > 0 ? text.split("||") : [text]).entries()) {
      if (index > 0) {
        bars--;
        if (spoiler !== undefined) out.style("spoiler", spoiler);
        else if (bars === 0) out.write("||");
        spoiler = spoiler === undefined ? out.at : undefined;
      }
      out.write(part);
    }
  };

  const writeHtml = (raw: string): void => {
    const [tag] = tokenizeHtmlTags(raw);
    if (tag && options.enableHtmlUnderline && !tag.selfClosing && ["u", "ins"].includes(tag.name)) {
      if (tag.closing) out.style("underline", underlines.pop() ?? out.at);
      else underlines.push(out.at);
      return;
    }
    if (tag) out.htmlTags.push({ ...tag, start: out.at + tag.start, end: out.at + tag.end });
    out.write(raw);
  };

  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    const start = out.at;
    if (token.type === "strong_open" && options.preserveDunderIdentifiers && isDunder(tokens, at)) {
      out.write(`__${tokens[at + 1]?.content}__`);
      at += 2;
    } else if (token.nesting === 1) {
      opened.push(start);
      if (token.type === "link_open") link = token;
    } else if (token.type === "link_close") {
      const span: MarkdownLinkSpan = {
        start: opened.pop() ?? start,
        end: start,
        href: `${link?.attrGet("href") ?? ""}`,
      };
      if (span.href) out.links.push(withHidden(span, "origin", link?.markup === "linkify" ? "linkify" : "authored"));
    } else if (token.nesting === -1) out.style(EMPHASIS[token.tag] ?? "bold", opened.pop() ?? start);
    else if (token.type === "text") writeText(token.content);
    else if (token.type === "html_inline") writeHtml(token.content);
    else out.write(token.type.endsWith("break") ? "\n" : token.content);
    if (token.type === "code_inline") out.style("code", start);
  }
  for (const start of underlines) out.style("underline", start);
};
