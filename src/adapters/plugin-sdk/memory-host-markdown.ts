/** For a generated block in a file that people edit too. */
import { escapeRegExp } from "./lib/text/escape.js";

export interface ManagedMarkdownBlockParams {
  original: string;
  body: string;
  startMarker: string;
  endMarker: string;
  /** It stands right above the block, and counts as part of it. */
  heading?: string;
}

export const withTrailingNewline = (content: string): string => (content.endsWith("\n") ? content : `${content}\n`);

/** The first such block is replaced, and any others are removed. With none, it is added at the end. */
export const replaceManagedMarkdownBlock = (params: ManagedMarkdownBlockParams): string => {
  const { original, body, startMarker, endMarker, heading } = params;
  const block = [...(heading ? [heading] : []), startMarker, body, endMarker].join("\n");
  const above = heading ? `${escapeRegExp(heading)}[ \\t]*[\\r\\n]\\s*` : "";
  const [before = "", ...after] = original.split(
    new RegExp(`${above}${escapeRegExp(startMarker)}.*?${escapeRegExp(endMarker)}`, "s"),
  );
  if (after.length > 0) return before + block + after.join("");
  return original.trim() ? `${original.trimEnd()}\n\n${block}\n` : `${block}\n`;
};
