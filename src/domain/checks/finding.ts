import { type Diagnostic, formatDiagnostic } from "../diagnostics/diagnostic.js";

/** What a check found wrong with a plugin. */
export interface Finding extends Diagnostic {
  /** The name of the check. */
  readonly check: string;
  /** For a property: the seed that repeats the failure, and the smallest input that was found to fail, as text. */
  readonly seed?: number;
  readonly counterexample?: string;
}

/** The diagnostic's line, and under it what is needed to repeat the failure. */
export const formatFinding = (finding: Finding): string =>
  [
    formatDiagnostic(finding),
    finding.counterexample !== undefined && `  Input: ${finding.counterexample}`,
    finding.seed !== undefined && `  Seed: ${finding.seed}`,
  ]
    .filter(Boolean)
    .join("\n");
