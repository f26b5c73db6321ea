const SEQUENCES =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: matching them is the point
  /(?:\u001b\]|\u009d)[^\u0007\u001b\u009c]*(?:\u0007|\u001b\\|\u009c)?|(?:\u001b\[|\u009b)[0-?]*[ -/]*[@-~]?/g;
const CONTROLS = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Text that cannot drive a terminal. Line breaks and tabs stay. */
export const plainText = (text: string): string => text.replace(SEQUENCES, "").replace(CONTROLS, "");

export const plainLine = (text: string): string => plainText(text).replace(/\s+/g, " ").trim();

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Two neighbours that have changed places are one edit. */
const distance = (a: string, b: string): number => {
  let before: number[] = [];
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const swapped = i > 0 && j > 0 && a[i] === b[j - 1] && a[i - 1] === b[j] ? (before[j - 1] ?? 0) + 1 : Infinity;
      next.push(Math.min((row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1, (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1), swapped));
    }
    [before, row] = [row, next];
  }
  return row[b.length] ?? 0;
};

/** The candidate that `name` is most likely a misspelling of, if any is close. */
export const nearest = (name: string, candidates: Iterable<string>): string | undefined => {
  const bare = (text: string): string =>
    text
      .slice(0, 80)
      .toLowerCase()
      .replace(/[^a-z0-9]/g, "");
  const [best] = [...candidates]
    .map((candidate) => ({ candidate, edits: distance(bare(name), bare(candidate)) }))
    .sort((a, b) => a.edits - b.edits);
  return best && best.edits <= Math.max(1, bare(name).length / 3) ? best.candidate : undefined;
};

/** What a thrown value says, whatever it is. */
export const messageOf = (thrown: unknown): string => {
  try {
    const message: unknown = (thrown as { message?: unknown } | null | undefined)?.message;
    if (typeof message === "string" && message) return message;
    return typeof thrown === "object" && !(thrown instanceof Error) ? JSON.stringify(thrown) : String(thrown);
  } catch {
    return "an unprintable value";
  }
};

/** A plugin can throw anything, so a stack may be missing, no string, or a getter that throws. */
export const stackOf = (thrown: unknown): string | undefined => {
  try {
    const stack = (thrown as { stack?: unknown } | null | undefined)?.stack;
    return typeof stack === "string" ? stack : undefined;
  } catch {
    return undefined;
  }
};
