import type { AgentRuntimeApi } from "../../contract/agent-runtimes.js";
import { inactive } from "../../inactive.js";
import { args, func, object, text } from "../../shape.js";
import { inSetupModuleToo, provider } from "../provider-row.js";
import { mustDeclare, type Rows } from "../row.js";

export const agentRuntimeRows: Rows<AgentRuntimeApi> = {
  registerCliBackend: {
    ...provider({ config: object({ command: text }) }),
    passes: inSetupModuleToo,
    listedAs: "cliBackendIds",
    capability: "cli-backend",
    offeredBy: ({ cliBackends = [] }) => cliBackends,
    inactive: inactive.providers,
  },
  registerAgentHarness: {
    ...provider({ supports: func, runAttempt: func }),
    inactive: inactive.harnesses,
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
    inactive: inactive.never("codex runtime"),
  },
};
