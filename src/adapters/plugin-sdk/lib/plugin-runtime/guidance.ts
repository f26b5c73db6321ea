import type { PromptSurface } from "../../../../domain/contract/commands.js";
import { requireHost } from "../require-host.js";

/** Plugins' `agentPromptGuidance` for a surface. Without `includeLegacyGlobalGuidance`, only entries that name it. */
export const listRegisteredPluginAgentPromptGuidance = ({
  surface,
  includeLegacyGlobalGuidance = true,
}: {
  surface?: PromptSurface;
  includeLegacyGlobalGuidance?: boolean;
} = {}): string[] =>
  requireHost("listRegisteredPluginAgentPromptGuidance").agentRuntimes.guidance(surface, includeLegacyGlobalGuidance);
