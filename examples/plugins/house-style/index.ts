import { definePluginEntry } from "openclaw/plugin-sdk/plugin-entry";

export default definePluginEntry({
  id: "house-style",
  name: "House style",
  description: "Adds a rule to every prompt, and watches the reply",
  register(api) {
    api.on("before_prompt_build", () => ({ appendContext: `Sign your answer with "${api.pluginConfig?.signature}".` }));
    api.on("agent_end", ({ messages }) => api.logger.info(`The conversation has ${messages.length} messages`));
  },
});
