import { statfs } from "node:fs/promises";
import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";

export default definePluginEntry({
  id: "disk-space",
  name: "Disk space",
  description: "Tells how much room the disks of a gateway's nodes have",
  register(api) {
    // A node runs the command. The gateway loads the plugin too, and learns from it where the command is allowed.
    api.registerNodeHostCommand({
      command: "disk.space",
      agentTool: {
        name: "disk_space",
        description: "Gives the free and total bytes of the disk that holds a path on the node.",
        parameters: { type: "object", properties: { path: { type: "string" } }, additionalProperties: false },
        defaultPlatforms: ["linux", "macos", "windows"],
      },
      async handle(paramsJSON) {
        const { path = "." } = JSON.parse(paramsJSON ?? "{}");
        const { bavail, blocks, bsize } = await statfs(path);
        return JSON.stringify({ free: bavail * bsize, total: blocks * bsize });
      },
    });

    const description = "Show the free disk space of each connected node";
    const showAll = async () => {
      const { nodes } = await api.runtime.nodes.list({ connected: true });
      for (const { nodeId, displayName } of nodes.filter(({ commands }) => commands?.includes("disk.space"))) {
        const answer = await api.runtime.nodes.invoke({ nodeId, command: "disk.space" });
        const { free } = (answer as { payload: { free: number } }).payload;
        console.log(`${displayName}: ${(free / 2 ** 30).toFixed(1)} GiB free`);
      }
    };
    api.registerNodeCliFeature(({ program }) => void program.command("disk").description(description).action(showAll), {
      descriptors: [{ name: "disk", description, hasSubcommands: false }],
    });
  },
});
