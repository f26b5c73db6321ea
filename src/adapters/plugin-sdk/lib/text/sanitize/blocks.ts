import { codeIn, regionAt } from "../../../../../domain/messaging/code-regions.js";

/** Matches opening and closing tags of some names. Group 1 is set for a closing one, and group 2 is the name. */
export const tagPattern = (names: string): RegExp =>
  new RegExp(`<\\s*(?:(\\/)\\s*)?(${names})(?=[\\s/>])[^<>]*>`, "gi");

export interface Stripped {
  /** What lies outside the blocks. */
  readonly text: string;
  /** A block that was never closed: its opening tag and all that follows. */
  readonly unclosed?: { readonly tag: string; readonly rest: string };
}

interface Rules {
  /** Whether a tag starts a block. One that does not stays in the text, and so does its closing tag. */
  readonly opens?: (tag: RegExpExecArray) => boolean;
  /** A closing tag with no opening one takes all before it away, if anything follows. */
  readonly mayStartOpen?: boolean;
}

/** Removes tagged blocks, which may nest, in one pass. Tags in code are examples, and stay. */
export const stripBlocks = (text: string, pattern: RegExp, { opens, mayStartOpen }: Rules = {}): Stripped => {
  const tags = [...text.matchAll(pattern)];
  if (tags.length === 0) return { text };
  const code = codeIn(text);
  // A stray backtick within a block must not hide the block's only end.
  const lastPlainEnd = tags.findLast((tag) => tag[1] && !regionAt(code, tag.index))?.index ?? -1;
  const length = text.trimEnd().length;
  let [kept, from, depth, shown] = ["", 0, 0, 0];
  let opener: RegExpExecArray | undefined;
  for (const tag of tags) {
    const [raw, closes, name] = tag;
    const end = tag.index + raw.length;
    if (regionAt(code, tag.index) && !(opener && closes && tag.index > lastPlainEnd)) continue;
    if (opener) {
      if (opens && name?.toLowerCase() !== opener[2]?.toLowerCase()) continue;
      depth += closes ? -1 : 1;
      if (depth === 0) [opener, from] = [undefined, end];
    } else if (closes ? shown > 0 : opens?.(tag) === false) shown += closes ? -1 : 1;
    else {
      kept = closes && mayStartOpen && end < length ? "" : kept + text.slice(from, tag.index);
      from = end;
      if (!closes && !raw.endsWith("/>")) [opener, depth] = [tag, 1];
    }
  }
  return opener
    ? { text: kept, unclosed: { tag: opener[0], rest: text.slice(from) } }
    : { text: kept + text.slice(from) };
};
