import type { AgentRuntimeApi } from "../../contract/agent-runtimes.js";
import { args, func, object, oneOf, optional, text } from "../../shape.js";
import { inSetupModuleToo, provider } from "../provider-row.js";
import { mustDeclare, type Rows } from "../row.js";

export const agentRuntimeRows: Rows<AgentRuntimeApi> = {
  registerCliBackend: {
    ...provider({
      config: object({ command: text }),
      bundleMcpMode: optional(oneOf("claude-config-file", "codex-config-overrides", "gemini-system-settings")),
      nativeToolMode: optional(oneOf("none", "always-on", "selectable")),
      toolAvailabilityEnforcement: optional(oneOf("execution-args", "prepare-execution")),
    }),
    passes: inSetupModuleToo,
    listedAs: "cliBackendIds",
    capability: "cli-backend",
    offeredBy: ({ cliBackends = [] }) => cliBackends,
  },
  registerAgentHarness: {
    ...provider({ supports: func, runAttempt: func }),
    listedAs: "agentHarnessIds",
    capability: "agent-harness",
    offeredBy: ({ activation }) => activation?.onAgentHarnesses ?? [],
  },
  registerCodexAppServerExtensionFactory: {
    shape: args({ factory: func }),
    gate: (owner) =>
      owner.origin === "bundled"
        ? mustDeclare(owner, "embeddedExtensionFactories", ["codex-app-server"])
        : {
            code: "registration_not_granted",
            message: "Refused: only a bundled plugin may register this.",
            fix: "Use registerAgentToolResultMiddleware.",
          },
    duplicate: "accumulate",
    guards: () => true,
  },
};
