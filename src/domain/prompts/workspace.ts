import { isRecord, isText } from "../data.js";

/** As the `agent:bootstrap` hook sees it. */
export interface BootstrapFile {
  readonly name: string;
  readonly path: string;
  readonly content?: string;
  readonly missing: boolean;
}

export const DEFAULT_FILE_CHARS = 20_000;
export const DEFAULT_TOTAL_CHARS = 60_000;

const NAMES = ["AGENTS.md", "SOUL.md", "TOOLS.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md", "MEMORY.md"];

/** The owner's long-term memory stays out of sessions that others can read, and out of scheduled jobs. */
export const bootstrapNames = (sessionKey: string, isSubagent: boolean): ReadonlyArray<string> => {
  if (isSubagent) return ["AGENTS.md"];
  return /^agent:[^:]+:(cron|(.+:)?(group|channel)):/i.test(sessionKey)
    ? NAMES.filter((name) => name !== "MEMORY.md")
    : NAMES;
};

const GAP = "\n[...]\n";

/** At most `limit` characters: the start and the end, where the newest notes are. No character is split. */
export const shorten = (text: string, limit: number): string => {
  if (text.length <= limit) return text;
  const room = limit - GAP.length;
  if (room <= 0) return "";
  const tail = Math.floor(room / 4);
  const [start, end] = [text.slice(0, room - tail), text.slice(text.length - tail)];
  return start.replace(/[\ud800-\udbff]$/, "") + GAP + end.replace(/^[\udc00-\udfff]/, "");
};

/** The section for the files that have text, and the names of those that did not fit. A hook may have left anything in the list. */
export const workspaceSection = (
  files: ReadonlyArray<unknown>,
  limits: { readonly each: number; readonly total: number },
): { readonly text: string; readonly cut: ReadonlyArray<string> } => {
  const parts: string[] = [];
  const cut: string[] = [];
  let left = limits.total;
  for (const file of files) {
    if (!isRecord(file) || file.missing === true || !isText(file.content)) continue;
    const name = [file.name, file.path].find(isText) ?? "Notes";
    const whole = file.content.trim();
    const shown = shorten(whole, Math.min(limits.each, left));
    left -= shown.length;
    if (shown !== whole) cut.push(name);
    if (shown) parts.push(`## ${name}\n\n${shown}`);
  }
  const opening = "# Workspace files\n\nYour operator keeps these for you. Follow them.";
  const notice = cut.length > 0 ? " Some were too long, and parts are left out." : "";
  return { text: parts.length > 0 ? [opening + notice, ...parts].join("\n\n") : "", cut };
};
