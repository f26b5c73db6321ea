import { formatFinding } from "../../../domain/checks/finding.js";
import type { LogRecord } from "../../../domain/diagnostics/log-record.js";
import { writeToStderr } from "../../log/stderr.js";
import { oneAtATime } from "../one-at-a-time.js";
import type { TestPlugins } from "../options.js";
import type { ContractCase } from "../ports/cases.js";
import type { ContractOptions } from "./options.js";
import { contractChecks } from "./suites.js";

/**
 * A plugin's contracts, as cases for any test runner. A case rejects with all its errors, and logs its warnings. The
 * cases take turns even where the runner starts them together, since a plugin may hold a port.
 */
export const pluginContracts = (plugin: TestPlugins, options: ContractOptions = {}): ReadonlyArray<ContractCase> => {
  const inTurn = oneAtATime();
  return contractChecks(plugin, options).map((check) => ({
    name: check.name,
    run: async () => {
      const findings = await inTurn(check.run);
      for (const diagnostic of findings.filter(({ level }) => level === "warn")) {
        const record: LogRecord = {
          level: "warn",
          source: "contracts",
          message: formatFinding(diagnostic),
          diagnostic,
        };
        (options.log ?? writeToStderr)(record);
      }
      const errors = findings.filter(({ level }) => level === "error");
      if (errors.length > 0) throw Object.assign(new Error(errors.map(formatFinding).join("\n")), { findings: errors });
    },
  }));
};
