import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";

export default definePluginEntry({
  id: "no-secrets",
  name: "No secrets",
  description: "Keeps private keys out of tool calls",
  register(api) {
    api.registerTrustedToolPolicy({
      id: "private-keys",
      description: "Blocks any call whose arguments hold a private key",
      evaluate: ({ params }) =>
        JSON.stringify(params).includes("PRIVATE KEY")
          ? { block: true, blockReason: "The arguments hold a private key." }
          : undefined,
    });
    api.on("after_tool_call", ({ toolName, durationMs }) => api.logger.info(`${toolName} ran in ${durationMs} ms`));
  },
});
