/** Readable text from a stranger's HTML. Each function makes one pass over the tags, and no pattern rescans. */
import { markdownToText, normalizeWhitespace } from "./text.js";

type Token = { readonly raw: string; readonly name?: string; readonly closes?: boolean };

const TOKEN = /<!--.*?(?:-->|$)|<(\/?)([a-z][^\s/<>]*)(?:[\s/](?:"[^"<]*"|'[^'<]*'|[^<>"'])*)?>|<![^<>]*>|[^<]+|</gis;

const VOID = /^(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const CODE = /^(?:script|style|noscript)$/;
const BLOCK = /^(?:p|div|section|article|header|footer|table|tr|ul|ol|h[1-6])$/;

/** What stands in a script or a style is one token, whatever it looks like. */
function* tokensOf(html: string): Generator<Token> {
  const pattern = new RegExp(TOKEN);
  for (let found = pattern.exec(html); found; found = pattern.exec(html)) {
    const name = found[2]?.toLowerCase();
    if (name && CODE.test(name) && !found[1]) {
      const end = new RegExp(`</${name}\\s*>|$`, "gi");
      end.lastIndex = pattern.lastIndex;
      end.exec(html);
      pattern.lastIndex = end.lastIndex;
      yield { raw: html.slice(found.index, end.lastIndex), name: "#code" };
    } else if (!found[0].startsWith("<!")) yield { raw: found[0], name, closes: found[1] === "/" };
  }
}

const attributesOf = (tag: string): Map<string, string> =>
  new Map(
    [...tag.matchAll(/([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+)))?/g)]
      .slice(1)
      .map(([, key = "", ...values]) => [key.toLowerCase(), values.find(Boolean) ?? ""]),
  );

const HIDING_STYLE =
  /(?:^|;)\s?(?:display\s?:\s?none|visibility\s?:\s?hidden|(?:opacity|font-size)\s?:\s?0[a-z%]*\s?(?:;|$))/i;
const HIDING_CLASS =
  /(?:^|\s)(?:sr-only|visually-hidden|d-none|hidden|invisible|screen-reader-only|offscreen)(?:\s|$)/i;

const isHidden = (name: string, tag: string): boolean => {
  const attributes = attributesOf(tag);
  return (
    /^(?:meta|template|svg|canvas|iframe|object|embed)$/.test(name) ||
    attributes.has("hidden") ||
    attributes.get("aria-hidden") === "true" ||
    attributes.get("type") === "hidden" ||
    HIDING_CLASS.test(attributes.get("class") ?? "") ||
    HIDING_STYLE.test(attributes.get("style")?.replace(/\s+/g, " ") ?? "")
  );
};

/** Drops comments, and the elements that a reader would not see, where a page can hide words meant for a model. */
export const sanitizeHtml = async (html: string): Promise<string> => {
  let kept = "";
  let hiding: { readonly name: string; depth: number } | undefined;
  for (const { raw, name, closes } of tokensOf(html)) {
    const isOpen = !!name && !closes && !VOID.test(name) && !raw.endsWith("/>");
    if (hiding) {
      if (name === hiding.name) hiding.depth += closes ? -1 : Number(isOpen);
      if (hiding.depth === 0) hiding = undefined;
    } else if (!name || name === "#code" || closes || !isHidden(name, raw)) kept += raw;
    else if (isOpen) hiding = { name, depth: 1 };
  }
  return kept;
};

const ENTITIES = new Map(Object.entries({ nbsp: " ", amp: "&", quot: '"', apos: "'", lt: "<", gt: ">" }));

const decoded = (text: string): string =>
  text.replace(/&(?:#(x[\da-f]{1,6}|\d{1,7})|([a-z]{2,4}));/gi, (whole, code?: string, name?: string) => {
    if (name) return ENTITIES.get(name.toLowerCase()) ?? whole;
    const point = Number(`0${code}`);
    return point <= 0x10ffff ? String.fromCodePoint(point).toWellFormed() : whole;
  });

const markOf = (name: string, closes?: boolean): string => {
  if (closes) return BLOCK.test(name) ? "\n" : "";
  if (/^h[1-6]$/.test(name)) return `\n${"#".repeat(Number(name[1]))} `;
  if (name === "li") return "\n- ";
  return name === "br" || name === "hr" ? "\n" : "";
};

/** Keeps links, headings and list items. */
export const htmlToMarkdown = (html: string): { text: string; title?: string } => {
  let [text, title] = ["", ""];
  let inTitle = false;
  let link: string | undefined;
  for (const { raw, name, closes } of tokensOf(html)) {
    if (name === "title") inTitle = !closes;
    else if (!name && inTitle) title += decoded(raw);
    else if (!name) text += decoded(raw);
    else if (name === "a") {
      if (link) text += `](${link})`;
      link = closes ? undefined : decoded(attributesOf(raw).get("href") ?? "");
      if (link) text += "[";
    } else text += markOf(name, closes);
  }
  return { text: normalizeWhitespace(text), title: normalizeWhitespace(title) || undefined };
};

export const stripInvisibleUnicode = (text: string): string =>
  text.replace(/[\u200b-\u200f\u202a-\u202e\u2060-\u2064\u206a-\u206f\ufeff\u{e0000}-\u{e007f}]/gu, "");

export const extractBasicHtmlContent = async (params: {
  html: string;
  extractMode: "markdown" | "text";
}): Promise<{ text: string; title?: string } | null> => {
  const { text: markdown, title } = htmlToMarkdown(await sanitizeHtml(params.html));
  const text = stripInvisibleUnicode(params.extractMode === "text" ? markdownToText(markdown) : markdown);
  return text ? { text, title } : null;
};
