import type { Finding } from "../../../domain/checks/finding.js";
import type { TestPlugins } from "../options.js";
import type { ContractOptions, SuiteName } from "./options.js";

export interface Check {
  readonly suite: SuiteName;
  readonly name: string;
  /** It opens and closes its own hosts. A plugin's fault is a finding, and never a rejection. */
  run(): Promise<ReadonlyArray<Finding>>;
}

const CHECKS: ReadonlyArray<Check> = [];

/** Run them one at a time. It throws for bad arguments, and runs none of the plugin's code itself. */
export const contractChecks = (_plugin: TestPlugins, { suites }: ContractOptions = {}): ReadonlyArray<Check> =>
  CHECKS.filter(({ suite }) => suites?.includes(suite) ?? true);
