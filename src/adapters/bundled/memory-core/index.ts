import { resolveMemorySearchConfig } from "openclaw/plugin-sdk/memory-core-host-engine-foundation";
import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";
import { Agents } from "./agents.js";
import { capabilityOf } from "./capability.js";
import { getTool, searchTool } from "./tools.js";

export default definePluginEntry({
  id: "memory-core",
  name: "Memory",
  description: "Searches the Markdown notes in an agent's workspace",
  register: (api) => {
    const agents = new Agents(api);
    api.lifecycle.onDispose(() => agents.close());
    api.registerMemoryCapability(capabilityOf(agents));
    api.registerTool(
      (context) => {
        const { agentId = "" } = context;
        if (!resolveMemorySearchConfig(api.runtime.config.current(), agentId)) return null;
        const managerOf = () => {
          const manager = agents.managerOf(agentId);
          if (!manager) throw new Error("Memory search has been turned off for this agent.");
          return manager;
        };
        return [searchTool(managerOf, context), getTool(managerOf, context)];
      },
      { names: ["memory_search", "memory_get"] },
    );
    api.registerCli(async (context) => (await import("./cli.js")).commandsOf(agents)(context), {
      descriptors: [{ name: "memory", description: "Search and index the workspace's notes", hasSubcommands: true }],
    });
  },
});
