import type { Code } from "./codes.js";

/** Lines and columns count from 1. */
export interface Location {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
}

/** What is wrong and what to do about it, before anyone has said where or whose. */
export interface Problem {
  readonly code: Code;
  readonly message: string;
  readonly fix: string;
  readonly location?: Location;
  /** @internal Which case of its code this is, for a rule that must tell them apart. Never a plugin's own text. */
  readonly topic?: string;
}

export interface Diagnostic extends Problem {
  readonly level: "warn" | "error";
  readonly pluginId?: string;
  /** The plugin's entry file. */
  readonly source?: string;
  /** The `api` call that this is about, such as `registerTool(search)`. */
  readonly registration?: string;
}

/** A plain copy. Spreading an error would lose its `message`, which is not enumerable. */
export const problemOf = ({ code, message, fix, location }: Problem): Problem => ({
  code,
  message,
  fix,
  ...(location && { location }),
});

export const formatLocation = ({ file, line, column }: Location): string =>
  [file, line, column].filter((part) => part !== undefined).join(":");

/** The message with the position in front, since the message is often all that gets printed. */
export const locatedMessage = ({ message, location }: Pick<Problem, "message" | "location">): string =>
  !location || message.startsWith(location.file) ? message : `${formatLocation(location)}: ${message}`;

/** One line that holds everything: whose, where, the cause, the code and the fix. */
export const formatDiagnostic = (diagnostic: Problem & Partial<Diagnostic>): string =>
  [
    diagnostic.pluginId && `plugin ${diagnostic.pluginId}:`,
    locatedMessage(diagnostic),
    `[${diagnostic.code}]`,
    `Fix: ${diagnostic.fix}`,
  ]
    .filter(Boolean)
    .join(" ");

/** A problem, as a diagnostic of one plugin. Its message tells the position and the registration too. */
export const about = (
  { id, source }: { readonly id: string; readonly source: string },
  level: Diagnostic["level"],
  problem: Problem,
  registration?: string,
): Diagnostic => ({
  level,
  pluginId: id,
  source,
  message: locatedMessage(registration ? { ...problem, message: `${registration}: ${problem.message}` } : problem),
  code: problem.code,
  fix: problem.fix,
  ...(problem.location && { location: problem.location }),
  ...(registration && { registration }),
  ...(problem.topic && { topic: problem.topic }),
});

/** A plugin that misbehaves in a new way on every call must not grow the host without end. */
const MAX_DIAGNOSTICS = 20_000;

/** Keeps each diagnostic once. `add` tells whether it was new. */
export const diagnosticSet = (): {
  add(diagnostic: Diagnostic): boolean;
  remove(stale: (diagnostic: Diagnostic) => boolean): void;
  all(): ReadonlyArray<Diagnostic>;
} => {
  const byLine = new Map<string, Diagnostic>();
  return {
    add: (diagnostic) => {
      const line = formatDiagnostic(diagnostic);
      if (byLine.has(line) || byLine.size >= MAX_DIAGNOSTICS) return false;
      byLine.set(line, diagnostic);
      return true;
    },
    remove: (stale) => {
      for (const [line, diagnostic] of byLine) if (stale(diagnostic)) byLine.delete(line);
    },
    all: () => [...byLine.values()],
  };
};
