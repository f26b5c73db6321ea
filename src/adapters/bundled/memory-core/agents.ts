import { listAgentIds, resolveDefaultAgentId } from "openclaw/plugin-sdk/agent-scope-runtime";
import { resolveMemorySearchConfig } from "openclaw/plugin-sdk/memory-core-host-engine-foundation";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { Manager } from "./manager.js";

/** With no roster, a caller may name any agent. */
const MAX_MANAGERS = 64;

/** Each agent's manager. A change to its settings makes a new one, so this plugin needs no reload. */
export class Agents {
  private readonly managers = new Map<string, { readonly key: string; readonly manager: Manager }>();

  constructor(private readonly api: OpenClawPluginApi) {}

  /** Nothing if search is off for the agent. Among several agents, none is assumed. */
  managerOf(named: string | undefined): Manager | undefined {
    const cfg = this.api.runtime.config.current();
    if (!named?.trim() && listAgentIds(cfg).length > 1) throw new Error("There are several agents. Name one.");
    const agentId = named?.trim().toLowerCase() || resolveDefaultAgentId(cfg);
    const search = resolveMemorySearchConfig(cfg, agentId);
    const workspaceOf = (id: string): string => this.api.runtime.agent.resolveAgentWorkspaceDir(cfg, id);
    const others = listAgentIds(cfg)
      .filter((id) => id !== agentId)
      .map(workspaceOf);
    const roots = { workspaceDir: workspaceOf(agentId), extraPaths: search?.extraPaths ?? [], others };
    const key = JSON.stringify([search, roots, cfg.models?.providers, cfg.plugins]);
    const known = this.managers.get(agentId);
    if (known?.key === key) return known.manager;
    void this.close(agentId);
    if (!search) return undefined;
    if (this.managers.size >= MAX_MANAGERS) void this.close(this.managers.keys().next().value);
    const manager = new Manager({ api: this.api, cfg, agentId, search }, roots);
    this.managers.set(agentId, { key, manager });
    return manager;
  }

  /** Without an id, every one. */
  async close(agentId?: string): Promise<void> {
    const closing = [...this.managers].filter(([id]) => id === (agentId ?? id));
    for (const [id] of closing) this.managers.delete(id);
    await Promise.all(closing.map(([, { manager }]) => manager.close()));
  }
}
