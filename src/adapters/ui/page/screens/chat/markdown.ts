import create, { type Token } from "markdown-it";
import { type ComponentChild, Fragment, h } from "preact";
import { webLink } from "../../parts/web-link.js";

/** Markdown as nodes. No text of the model's becomes HTML or an attribute, but for the address of a web link. */

const parser = create({ html: false, linkify: true, breaks: true });

const TAGS = new Set("p blockquote ul ol li em strong s table thead tbody tr th td".split(" "));

const branch = (token: Token, children: ComponentChild[]): ComponentChild => {
  const { tag } = token;
  if (tag === "a") return webLink(token.attrGet("href"), children);
  // The page's own headings stand above these.
  if (/^h\d$/.test(tag)) return h(tag < "h3" ? "h3" : "h4", null, children);
  if (tag === "ol") return h("ol", { start: Number(token.attrGet("start") ?? 1) }, children);
  return TAGS.has(tag) && !token.hidden ? h(tag, null, children) : h(Fragment, null, children);
};

const leaf = (token: Token): ComponentChild => {
  const { type, content } = token;
  if (type === "inline") return nodesOf(token.children ?? []);
  if (type === "softbreak" || type === "hardbreak") return h("br", null);
  if (type === "hr") return h("hr", null);
  if (type === "code_inline") return h("code", null, content);
  if (type === "fence" || type === "code_block") return h("pre", null, content.replace(/\n$/, ""));
  // An image is not fetched: its address could carry the conversation away.
  return type === "image" ? webLink(token.attrGet("src"), `[${content || "image"}]`) : content;
};

/** Emphasis nests without limit, and rendering recurses. */
const DEEPEST = 32;

const nodesOf = (tokens: ReadonlyArray<Token>): ComponentChild[] => {
  const open: { token: Token; siblings: ComponentChild[] }[] = [];
  let nodes: ComponentChild[] = [];
  let skipped = 0;
  for (const token of tokens) {
    if (token.nesting === 0) nodes.push(leaf(token));
    else if (skipped > 0 || (token.nesting > 0 && open.length >= DEEPEST)) skipped += token.nesting;
    else if (token.nesting > 0) {
      open.push({ token, siblings: nodes });
      nodes = [];
    } else {
      const parent = open.pop();
      parent?.siblings.push(branch(parent.token, nodes));
      nodes = parent?.siblings ?? nodes;
    }
  }
  return nodes;
};

export const markdownNodes = (text: string): ComponentChild => nodesOf(parser.parse(text, {}));
