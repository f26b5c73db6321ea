import type { CliBackendPlugin } from "../contract/agent-runtimes.js";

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
