import type { Session } from "../../domain/config/agents.js";
import { application } from "../../domain/tools/application.js";
import type { CallOptions } from "../../domain/tools/call.js";
import type { ToolFilter } from "../../domain/tools/policy.js";
import type { NodeTool } from "../../services/nodes/nodes.js";
import { type BuiltTool, hostTool } from "./toolbox.js";

const ANY_OBJECT = { type: "object", properties: {}, additionalProperties: true };

/** No generation of the gateway's own serves these tools, so no reload waits for them. */
const generation = Symbol("nodes");

/** A node's tool, as the tool path takes it. Policies and hooks see it as a tool of the plugin that the node names. */
export const nodeTool = (
  { name, descriptor, call }: NodeTool,
  { agentId, sessionKey }: Session,
  { runId, approvals }: CallOptions,
): BuiltTool => {
  const { pluginId: id, description, parameters = ANY_OBJECT } = descriptor;
  const caller = { scopes: ["operator.write"], agentId, runId, approvals, toolName: name };
  return hostTool(
    {
      name,
      label: name,
      description,
      parameters,
      execute: (toolCallId, args, signal) => call(args, sessionKey, { ...caller, toolCallId }, signal) as never,
    },
    { ...application, id, name: id, generation, source: "(node)" },
  );
};

/** A tool that got its node's name in front must not escape a rule against the name that it was published under. */
export const hiddenAsPublished = (
  { descriptor: { name, pluginId } }: NodeTool,
  hidden: ToolFilter,
): string | undefined => hidden({ name, pluginId, optional: false });
