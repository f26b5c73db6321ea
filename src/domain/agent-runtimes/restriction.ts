import { rosterOf } from "../config/agents.js";
import type { Settings, ToolPolicy } from "../config/settings.js";
import type { CliBackendPlugin } from "../contract/agent-runtimes.js";
import { isText } from "../data.js";
import { toolFilter } from "../tools/policy.js";

/** What an agent's program is taken to have of its own, by the names that the config's tool policy knows. */
const NATIVE_TOOLS = ["read", "write", "edit", "apply_patch", "exec", "process", "web_search", "web_fetch"];

const policyOf = (settings: Settings, agentId: string): ToolPolicy | undefined =>
  rosterOf(settings).agents.get(agentId)?.tools;

/** Those of a runtime's own tools that the config forbids to an agent. `declared` is a plugin's word on what it has. */
export const forbiddenNatives = (settings: Settings, agentId: string, declared?: unknown): ReadonlyArray<string> => {
  const hides = toolFilter(settings, policyOf(settings, agentId), false);
  const names = Array.isArray(declared) ? declared.filter(isText) : NATIVE_TOOLS;
  return names.filter((name) => hides({ name, pluginId: undefined, optional: false }));
};

/** The config names tools that an agent may or may not call, whichever they are. */
export const listsTools = (settings: Settings, agentId: string): boolean =>
  [settings.tools, policyOf(settings, agentId)].some(
    ({ allow = [], deny = [] } = {}) => deny.length > 0 || (allow.length > 0 && !allow.includes("*")),
  );

/**
 * What holds a backend to a run's list of tools: nothing need, its arguments do, or what it prepares does. A backend
 * that does not say what tools it has may have any.
 */
export const enforcementOf = (
  backend: Partial<CliBackendPlugin>,
  isSideQuestion: boolean,
): "needless" | "execution-args" | "prepare-execution" | undefined => {
  const { nativeToolMode, toolAvailabilityEnforcement: how = "execution-args" } = backend;
  if (nativeToolMode === "none") return "needless";
  // Such a run is given no tools, and asks for an answer alone. Only a backend that declares tools must turn them off.
  if (isSideQuestion && (nativeToolMode === undefined || backend.sideQuestionToolMode === "disabled"))
    return "needless";
  const hook = how === "execution-args" ? backend.resolveExecutionArgs : backend.prepareExecution;
  return nativeToolMode === "selectable" && hook ? how : undefined;
};
