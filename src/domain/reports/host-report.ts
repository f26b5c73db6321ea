import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { PluginReport } from "./plugin-report.js";

export interface HostReport {
  readonly workspaceDir: string;
  readonly plugins: ReadonlyArray<PluginReport>;
  /** Every plugin's, and those of the config. */
  readonly diagnostics: ReadonlyArray<Diagnostic>;
}
