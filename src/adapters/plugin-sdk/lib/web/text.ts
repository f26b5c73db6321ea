import { truncateUtf16Safe } from "../coerce/strings.js";

export const truncateText = (value: string, maxChars: number): { text: string; truncated: boolean } =>
  value.length <= maxChars
    ? { text: value, truncated: false }
    : { text: truncateUtf16Safe(value, maxChars), truncated: true };

const tidy = (text: string): string =>
  text
    .replace(/[ \t]+/g, " ")
    .replaceAll(" \n", "\n")
    .replace(/\n{3,}/g, "\n\n");

export const normalizeWhitespace = (text: string): string => tidy(text.replaceAll("\r", "")).trim();

/**
 * Drops images, link targets, code fences, and heading and list marks. Emphasis stays. The input is a stranger's, so
 * no pattern here rescans it.
 */
export const markdownToText = (markdown: string): string => {
  const inline = markdown
    .replaceAll("\r", "")
    .replace(/!\[[^[\]]*\]\((?:[^()]|\([^()]*\))+\)/g, "")
    .replace(/\[([^[\]]+)\]\((?:[^()]|\([^()]*\))+\)/g, "$1")
    .replace(/```(.*?)```/gs, (_block, code: string) => code.replace(/^[^\n]*\n/, ""))
    .replace(/`([^`]+)`/g, "$1");
  return tidy(tidy(inline).replace(/^(?:#{1,6}|\s{0,3}(?:[-*+]|\d+\.))\s+/gm, "")).trim();
};

export const resolveSiteName = (url: string | undefined): string | undefined =>
  url && URL.canParse(url) ? new URL(url).hostname : undefined;
