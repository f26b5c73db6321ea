import * as Either from "effect/Either";
import { closedRoster, rosterOf } from "../config/agents.js";
import type { OpenClawConfig } from "../contract/values.js";
import { definedFields, getIn, isText } from "../data.js";
import { DEFAULT_MAIN_KEY } from "../messaging/agent-ids.js";
import { chosenRefs, refOf } from "../models/choice.js";

/** The answer of `agents.list`. */
export interface AgentList {
  readonly defaultId: string;
  readonly mainKey: string;
  readonly scope: "per-sender";
  readonly agents: ReadonlyArray<{
    readonly id: string;
    readonly name?: string;
    readonly identity?: Readonly<Partial<Record<"name" | "theme" | "emoji" | "avatar", string>>>;
    readonly workspace: string;
    readonly model?: { readonly primary: string; readonly fallbacks?: ReadonlyArray<string> };
  }>;
}

const textsIn = (value: unknown, ...keys: ReadonlyArray<string>): Record<string, string> =>
  Object.fromEntries(keys.map((key) => [key, getIn(value, [key])]).filter(([, text]) => isText(text)));

export const agentList = (config: OpenClawConfig, workspaceOf: (agentId: string) => string): AgentList => {
  const { defaultId, agents } = closedRoster(rosterOf(config));
  const rows = [...agents].map(([id, agent]) => {
    const identity = textsIn(getIn(agent, ["identity"]), "name", "theme", "emoji", "avatar");
    const [primary, ...fallbacks] = Either.getOrElse(chosenRefs(config, { agentId: id }), () => []).map(refOf);
    return definedFields({
      id,
      name: textsIn(agent, "name").name ?? identity.name,
      identity: Object.keys(identity).length > 0 ? identity : undefined,
      workspace: workspaceOf(id),
      model: primary ? { primary, ...(fallbacks.length > 0 && { fallbacks }) } : undefined,
    });
  });
  return { defaultId, mainKey: DEFAULT_MAIN_KEY, scope: "per-sender", agents: rows };
};
