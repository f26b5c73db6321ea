import * as Effect from "effect/Effect";
import { CAPABILITY_TOOLS, type CapabilityTool } from "../../domain/capabilities/tool-names.js";
import type { Session } from "../../domain/config/agents.js";
import { SKILL_TOOL } from "../../domain/prompts/skills.js";
import type { Caller } from "../../domain/tools/call.js";
import { Capabilities } from "../../services/capabilities/capabilities.js";
import { Skills } from "../../services/turns/skills.js";
import { type BuiltTool, hostTool } from "./toolbox.js";

/** A tool, or the way to get it. */
export type ToolOrFix = BuiltTool | string;

/** A tool of the host's own, which is there only when it has something to work with. */
interface OfferedTool {
  /** Otherwise a plugin's or the application's tool of the same name wins. */
  readonly keepsName: boolean;
  readonly make: (session: Session, caller: Caller) => Effect.Effect<ToolOrFix>;
}

const NO_SKILLS = "It is offered only in a run whose agent has skills.";

export const makeOfferedTools: Effect.Effect<
  ReadonlyMap<string, OfferedTool>,
  never,
  Capabilities | Skills
> = Effect.zipWith(Capabilities, Skills, (capabilities, skills) => {
  const ofSkills: OfferedTool = {
    keepsName: true,
    make: ({ agentId }, { runId }) =>
      Effect.map(runId ? skills.toolFor(agentId) : Effect.succeed(undefined), (tool) =>
        tool ? hostTool(tool) : NO_SKILLS,
      ),
  };
  const ofProviders = (name: CapabilityTool): OfferedTool => ({
    keepsName: false,
    make: (session, caller) =>
      Effect.match(capabilities.toolFor(name, { ...caller, ...session }), {
        onSuccess: (tool) => hostTool(tool),
        onFailure: ({ message, fix }) => `${message} ${fix}`,
      }),
  });
  const names = Object.keys(CAPABILITY_TOOLS) as CapabilityTool[];
  return new Map([[SKILL_TOOL, ofSkills], ...names.map((name) => [name, ofProviders(name)] as const)]);
});
