export { extractBasicHtmlContent, htmlToMarkdown, sanitizeHtml, stripInvisibleUnicode } from "./lib/web/html.js";
export { markdownToText, normalizeWhitespace } from "./lib/web/text.js";
