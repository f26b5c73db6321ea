/** For a plugin that carries out turns in a loop of its own. */
export type {
  AgentHarness,
  AgentHarness as AgentHarnessV2,
  AgentHarnessAttemptParams,
  AgentHarnessAttemptParams as EmbeddedRunAttemptParams,
  AgentHarnessAttemptResult,
  AgentHarnessAttemptResult as EmbeddedRunAttemptResult,
  AgentHarnessResetParams,
  AgentHarnessResultClassification,
  AgentHarnessSupport,
  AgentHarnessSupportContext,
} from "../../domain/contract/agent-runtimes.js";
export type { AnyAgentTool } from "../../domain/contract/tools.js";
export * from "./lib/agents/tools.js";
