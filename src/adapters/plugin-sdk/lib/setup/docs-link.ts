/** Plugins give paths on this site, where their pages are. */
const DOCS = "https://docs.openclaw.ai";

const printable = (text: string): string => text.replace(/\p{Cc}/gu, "");

/** The address of a page of docs. With `force`, a terminal's hyperlink to it. */
export const formatDocsLink = (
  path: string | undefined | null,
  label?: string,
  options?: { fallback?: string; force?: boolean },
): string => {
  const given = path?.trim() ?? "";
  const url = /^https?:\/\//i.test(given)
    ? given
    : DOCS + (given === "" || given.startsWith("/") ? given : `/${given}`);
  if (!options?.force) return options?.fallback ?? url;
  return `\u001b]8;;${printable(url)}\u0007${printable(label ?? url)}\u001b]8;;\u0007`;
};
