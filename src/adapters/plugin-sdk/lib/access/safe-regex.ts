/** Patterns from the config are run on what strangers write, so one that can backtrack without end is refused. */

/** An escape, a class, a group's start, a quantifier, or any other character. */
const TOKEN =
  /\\[pPu]\{[^{}]*\}|\\.|\[(?:\\.|[^\]\\])*\]?|\((?:\?(?:<?[=!]|<[^<>]*>|:))?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gs;

interface Group {
  hasRepeat: boolean;
  /** The tokens of each alternative. */
  branches: string[][];
}

const isLiteral = (token: string): boolean => /^[^.\\[(]$/s.test(token);

/** Alternatives that start with different plain characters can never match the same text. */
const isAmbiguous = ({ branches }: Group): boolean => {
  const starts = branches.map(([first = ""]) => first.toLowerCase());
  return branches.length > 1 && (!starts.every(isLiteral) || new Set(starts).size < starts.length);
};

/** Whether a group is repeated that could match one text in several ways. It errs towards yes. */
export const hasNestedRepetition = (source: string): boolean => {
  const outer: Group[] = [];
  let group: Group = { hasRepeat: false, branches: [[]] };
  let closed: Group | undefined;
  for (const [token] of source.matchAll(TOKEN)) {
    const before = closed;
    closed = undefined;
    if (/^(?:[*+?]|\{\d)/.test(token)) {
      if (before && token[0] !== "?" && (before.hasRepeat || isAmbiguous(before))) return true;
      group.hasRepeat = true;
    } else if (token === "|") {
      group.branches.push([]);
    } else if (token === ")") {
      closed = group;
      group = outer.pop() ?? group;
      group.hasRepeat ||= closed.hasRepeat || isAmbiguous(closed);
    } else {
      group.branches.at(-1)?.push(token);
      if (token[0] !== "(") continue;
      outer.push(group);
      group = { hasRepeat: false, branches: [[]] };
    }
  }
  return false;
};

export type SafeRegexRejectReason = "empty" | "unsafe-nested-repetition" | "invalid-regex";

export const compileSafeRegexDetailed = (
  given: string,
  flags = "",
): { regex: RegExp | null; source: string; flags: string; reason: SafeRegexRejectReason | null } => {
  const source = given.trim();
  const refused = (reason: SafeRegexRejectReason) => ({ regex: null, source, flags, reason });
  if (source === "") return refused("empty");
  if (hasNestedRepetition(source)) return refused("unsafe-nested-repetition");
  try {
    return { regex: new RegExp(source, flags), source, flags, reason: null };
  } catch {
    return refused("invalid-regex");
  }
};

export const compileSafeRegex = (source: string, flags = ""): RegExp | null =>
  compileSafeRegexDetailed(source, flags).regex;
