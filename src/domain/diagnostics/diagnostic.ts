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
}

export interface Diagnostic extends Problem {
  readonly level: "warn" | "error";
  readonly pluginId?: string;
  /** The plugin's entry file. */
  readonly source?: string;
  /** The `api` call that this is about, such as `registerTool(search)`. */
  readonly registration?: string;
}

export const formatLocation = ({ file, line, column }: Location): string =>
  [file, line, column].filter((part) => part !== undefined).join(":");

/** One line that holds everything: whose, where, the cause, the code and the fix. */
export const formatDiagnostic = (diagnostic: Problem & Partial<Diagnostic>): string =>
  [
    diagnostic.pluginId && `plugin ${diagnostic.pluginId}:`,
    diagnostic.location && `${formatLocation(diagnostic.location)}:`,
    diagnostic.registration && `${diagnostic.registration}:`,
    diagnostic.message,
    `[${diagnostic.code}]`,
    `Fix: ${diagnostic.fix}`,
  ]
    .filter(Boolean)
    .join(" ");
