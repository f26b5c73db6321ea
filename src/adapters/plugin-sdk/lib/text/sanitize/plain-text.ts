import { codeIn, regionAt, replaceOutsideCode } from "../../../../../domain/messaging/code-regions.js";
import { stripBlocks, tagPattern } from "./blocks.js";

const SCAFFOLDING = tagPattern("system-reminder|previous_response");
const AUTOLINK = /<((?:https?:\/\/|mailto:)[^<>\s|]+)(?:\|([^<>\n]*))?>/gi;
const TAG = /^<(\/?)([a-z][\w:.-]*)(?:[\s/][^<>]*)?>$/i;

/** What stands for an element's opening and closing tag. */
const marksOf = (name: string, isMarkdown: boolean): readonly [string, string] | undefined => {
  const [bold, strike] = isMarkdown ? ["**", "~~"] : ["*", "~"];
  if (name === "b" || name === "strong") return [bold, bold];
  if (name === "i" || name === "em") return ["_", "_"];
  if (name === "s" || name === "strike" || name === "del") return [strike, strike];
  if (name === "code") return ["`", "`"];
  if (name === "li") return ["• ", "\n"];
  return /^h[1-6]$/.test(name) ? [`\n${bold}`, `${bold}\n`] : undefined;
};

/** One pass over a stack of pieces, so that a tag which forms when another is removed from within it goes too. */
const replaceTags = (text: string, isMarkdown: boolean): string => {
  const code = codeIn(text);
  const pieces: string[] = [];
  const brackets: number[] = [];
  const open = new Map<string, number>();
  for (const { 0: piece, index } of text.matchAll(/[<>]|[^<>]+/g)) {
    const isSyntax = (piece === "<" || piece === ">") && !regionAt(code, index);
    if (isSyntax && piece === "<") brackets.push(pieces.length);
    pieces.push(piece);
    const from = isSyntax && piece === ">" ? brackets.pop() : undefined;
    if (from === undefined) continue;
    const [, closes, found] = TAG.exec(pieces.slice(from).join("")) ?? [];
    if (!found) {
      brackets.length = 0;
      continue;
    }
    const name = found.toLowerCase();
    const [marks, start] = [marksOf(name, isMarkdown), open.get(name)];
    const isEmpty = start === from - 1;
    pieces.length = from;
    if (closes) open.delete(name);
    else open.set(name, from);
    const isPair = closes && marks && start !== undefined && !isEmpty && pieces[start] === "";
    if (isPair) pieces[start] = marks[0];
    pieces.push(isPair ? marks[1] : ["br", "p", "div"].includes(name) ? "\n" : "");
  }
  return pieces.join("");
};

/** For channels that would show HTML as it is: common tags become light marks, and the rest go. Code is left alone. */
export const sanitizeForPlainText = (text: string, options?: { style?: "markdown" }): string => {
  const visible = stripBlocks(text, SCAFFOLDING).text;
  const linked = replaceOutsideCode(visible, AUTOLINK, ([, url = "", label]) => label || url);
  return replaceOutsideCode(replaceTags(linked, options?.style === "markdown"), /\n{3,}/g, () => "\n\n");
};
