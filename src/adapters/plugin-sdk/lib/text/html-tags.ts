export interface HtmlTagToken {
  raw: string;
  start: number;
  end: number;
  /** In lower case. */
  name: string;
  closing: boolean;
  selfClosing: boolean;
}

/** CommonMark's grammar, but that no value may hold a `<`: so a failed match never reads past the next tag. */
const TAG =
  /<(?:\/([a-z][a-z\d-]*)\s*|([a-z][a-z\d-]*)(?:\s+[a-z_:][\w:.-]*(?:\s*=\s*(?:[^\s"'=<>`]+|'[^'<]*'|"[^"<]*"))?)*\s*\/?)>|<!--/gi;

/** The opening and closing tags outside comments. */
export function* tokenizeHtmlTags(html: string): Generator<HtmlTagToken> {
  const lastCommentEnd = html.lastIndexOf("-->");
  let from = 0;
  for (const { 0: raw, 1: closed, 2: opened, index: start } of html.matchAll(TAG)) {
    if (start < from) continue;
    const name = (closed ?? opened)?.toLowerCase();
    if (name) yield { raw, start, end: start + raw.length, name, closing: !opened, selfClosing: raw.endsWith("/>") };
    else if (start < lastCommentEnd) from = html.indexOf("-->", start);
  }
}
