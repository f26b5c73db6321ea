/** What OpenClaw's releases do with a plugin. Each fact was seen on a gateway of the version that its row names. */

import type { Unportable } from "../plugins/gaps.js";
import type { Method } from "../registrations/row.js";
import { SUBPATHS_2026_7, SUBPATHS_2026_9 } from "./release-subpaths.js";

export interface Release {
  readonly version: string;
  readonly subpaths: ReadonlySet<string>;
  /** What `api` lacks, of the methods that Chela has. */
  readonly lacksMethods: ReadonlyArray<Method>;
  readonly ignoresHooks: ReadonlyArray<string>;
  /** The hooks that it drops unless the operator sets `allowConversationAccess`. */
  readonly conversationHooks: ReadonlyArray<string>;
  /** The `contracts` lists that have a gateway start a plugin, whatever its `activation` says. */
  readonly startsFor: ReadonlyArray<string>;
  /** What a worker provider must have, beyond what Chela asks for. */
  readonly workerMethods: ReadonlyArray<string>;
  /** What comes of the things that the host calls not portable. */
  readonly refuses: Readonly<Partial<Record<Unportable, string>>>;
}

const CONVERSATION_HOOKS = [
  "before_model_resolve",
  "before_agent_reply",
  "before_agent_run",
  "before_agent_finalize",
  "llm_input",
  "llm_output",
  "agent_end",
];

const REFUSED_BY_BOTH: Release["refuses"] = {
  "async-register": "does not load the plugin",
  "old-manifest": "does not find the manifest",
  "undeclared-tools": "drops every tool",
  "state-lease": "lacks it, so the call throws",
  "state-stores": "throws, unless the plugin is one of its own",
};

export const RELEASES: Readonly<Record<string, Release>> = {
  "2026.7": {
    version: "2026.7.35",
    subpaths: SUBPATHS_2026_7,
    lacksMethods: [
      "registerHttpHandler",
      "registerGatewayAccessPolicy",
      "registerWorkerProvider",
      "registerMcpServerConnectionResolver",
      "registerDecisionProvider",
      "registerMemoryPromptPreparation",
      "registerSessionCatalog",
      "registerWidgetPresenter",
      "registerBoardWidgetContentKind",
    ],
    ignoresHooks: [
      "cron_reconciled",
      "subagent_progress",
      "skill_changed",
      "skill_proposal_changed",
      "skill_proposal_evaluate",
    ],
    conversationHooks: CONVERSATION_HOOKS,
    startsFor: ["trustedToolPolicies"],
    workerMethods: [],
    refuses: REFUSED_BY_BOTH,
  },
  "2026.9": {
    version: "2026.9.6",
    subpaths: SUBPATHS_2026_9,
    lacksMethods: [
      "registerHttpHandler",
      "registerMemoryPromptSection",
      "registerMemoryFlushPlan",
      "registerMemoryRuntime",
      "registerMemoryEmbeddingProvider",
    ],
    ignoresHooks: ["before_agent_start", "deactivate", "subagent_spawning"],
    conversationHooks: [...CONVERSATION_HOOKS, "agent_turn_prepare", "before_prompt_build"],
    startsFor: ["trustedToolPolicies", "tools"],
    workerMethods: ["resolveAllocation"],
    refuses: {
      ...REFUSED_BY_BOTH,
      activate: "does not load the plugin",
      "config-methods": "lacks it, so the call throws",
    },
  },
};

/** By its line, `2026.9`, or by the very version that was tried. */
export const releaseNamed = (name: string): Release | undefined =>
  Object.entries(RELEASES).find(([line, { version }]) => name === line || name === version)?.[1];
