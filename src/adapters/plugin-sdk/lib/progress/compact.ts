/** One line of at most `maxChars` characters, cut at a word where that loses little. */
export const compactChannelProgressDraftLine = (line: string, maxChars: number): string => {
  const chars = [...line.replace(/\s+/g, " ").trim()];
  if (chars.length <= maxChars) return chars.join("");
  const head = chars
    .slice(0, Math.max(0, maxChars - 1))
    .join("")
    .trimEnd();
  const space = head.lastIndexOf(" ");
  const kept = space > maxChars * 0.6 ? head.slice(0, space) : head;
  // Half a code span would swallow the rest of the draft.
  return `${kept.split("`").length % 2 === 0 ? kept.replaceAll("`", "") : kept}…`;
};
