/** Whose fault a diagnostic is. `plugins check` calls something an error only if it is the plugin's. */
import type { Code } from "../diagnostics/codes.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { missedIn, tellsOfMissing } from "../plugins/gaps.js";

interface Circumstances {
  readonly hasPluginConfig: boolean;
  /** Dependencies that the plugin declares, and that are not installed beside it. */
  readonly notInstalled: ReadonlyArray<string>;
}

/** These tell of what an operator has yet to allow or set up. */
const OPERATORS: ReadonlyArray<Code> = [
  "tool_not_found",
  "skill_unavailable",
  "mcp_server_undeclared",
  "mcp_server_unresolved",
  "plugin_dependency_missing",
];

/** Parts that Chela cannot run, and so cannot check. */
const UNCHECKED: ReadonlyArray<Code> = [
  "check_incomplete",
  "contract_not_checked",
  "sdk_symbol_missing",
  "registration_inactive",
  "bundle_part_inactive",
  "mcp_auth_unsupported",
];

/** A host goes on with a warning, but something that the plugin registered is lost. */
export const REFUSALS: ReadonlyArray<Code> = ["hook_unknown", "registration_invalid", "registration_undeclared"];

export const leavesUnchecked = ({ code }: Pick<Diagnostic, "code">): boolean => UNCHECKED.includes(code);

/** `api` itself has every member that OpenClaw's has, so a miss there is the plugin's own mistake. */
const isOurGap = (message: string): boolean =>
  missedIn(message)?.some((name) => !name.startsWith("api.") || name.startsWith("api.runtime.")) ??
  tellsOfMissing(message);

const ON_OPENCLAW = "Check this part on OpenClaw. See the compatibility page.";

const excused = <D extends Diagnostic>(found: D, why: string, fix: string): D => ({
  ...found,
  level: "warn",
  code: "check_incomplete",
  message: `${why}: ${found.message}`,
  fix,
});

/** The diagnostic as the check reports it, if it does. */
export const blame = <D extends Diagnostic>(
  found: D,
  { hasPluginConfig, notInstalled }: Circumstances,
): D | undefined => {
  const { code, message } = found;
  if (OPERATORS.includes(code)) return undefined;
  if (leavesUnchecked(found)) return { ...found, level: "warn" };
  if (code === "plugin_incompatible")
    return excused(found, "Chela cannot load it", "Check it on that release of OpenClaw.");
  if (isOurGap(message)) {
    return excused(found, "It needs more than Chela has", ON_OPENCLAW);
  }
  // These are Node's words, which the loader uses too.
  const missing = /Cannot find (?:module|package) '((?:@[^/']+\/)?[^/']+)/.exec(message)?.[1] ?? "";
  if (notInstalled.includes(missing)) {
    return excused(found, "A dependency is not installed", "Run npm install in the plugin's folder.");
  }
  if (code === "plugin_config_invalid") {
    return hasPluginConfig
      ? { ...found, fix: "Correct what --plugin-config gives." }
      : excused(found, "It needs a config, and none was given", `Give one with --plugin-config '{"key": "value"}'.`);
  }
  if (code === "plugin_register_failed" && !hasPluginConfig) {
    return { ...found, fix: "Mend the plugin. If it needs a config, give one with --plugin-config." };
  }
  return REFUSALS.includes(code) ? { ...found, level: "error" } : found;
};

const THROWN: ReadonlyArray<Code> = ["plugin_crashed", "plugin_import_failed", "plugin_register_failed"];

/**
 * A missing name throws an error that says so. But a file that is given a whole subpath empty may look into it, and
 * throw in its own words.
 */
export const allowForGaps = <D extends Diagnostic>(all: ReadonlyArray<D>): ReadonlyArray<D> => {
  const starved = all.flatMap(({ code, topic, location }) =>
    code === "sdk_symbol_missing" && topic === "subpath" && location ? [location.file] : [],
  );
  return all.map((found) =>
    THROWN.includes(found.code) && starved.includes(found.location?.file ?? "")
      ? excused(found, "It failed in a file that imports what Chela lacks", ON_OPENCLAW)
      : found,
  );
};
