/** Source text for a channel object. `members` are put over the least that one needs. */
export const channelSource = (id: string, members = "") => `{
  id: "${id}", meta: { id: "${id}", label: "${id.toUpperCase()}" }, capabilities: { chatTypes: ["direct"] },
  config: { listAccountIds: () => ["default"], resolveAccount: (cfg) => cfg.channels?.["${id}"] ?? {} },
  ${members}
}`;

/** Gives a `bundledChannel` an account that logs its start and its end. */
export const RUNS = {
  members: `gateway: { startAccount: ({ account, abortSignal }) => new Promise((end) => {
    say("starts " + JSON.stringify(account));
    abortSignal.addEventListener("abort", () => end(say("stops")));
  }) }`,
};

/** A package with both entries, as the official channels have them. Its files log what they are asked to do. */
export const bundledChannel = (
  id: string,
  { members = "", full = "", early = "", manifest = {}, openclaw = {} } = {},
) => ({
  manifest: { channels: [id], ...manifest },
  openclaw: { setupEntry: "./setup-entry.js", ...openclaw },
  source: `import { defineBundledChannelEntry } from "openclaw/plugin-sdk/channel-entry-contract";
    export default defineBundledChannelEntry({
      id: "${id}", name: "${id}", description: "", importMetaUrl: import.meta.url,
      plugin: { specifier: "./channel.js", exportName: "plugin" },
      runtime: { specifier: "./channel.js", exportName: "setRuntime" },
      registerFull(api) { api.logger.info("${id} " + api.registrationMode); ${full} },
    });`,
  files: {
    "channel.js": `let runtime;
      export const setRuntime = (given) => { runtime = given; };
      const say = (text) => runtime.logging.getChildLogger().info("${id} " + text);
      export const plugin = ${channelSource(id, members)};`,
    "setup-entry.js": `import { defineBundledChannelSetupEntry } from "openclaw/plugin-sdk/channel-entry-contract";
      export default defineBundledChannelSetupEntry({
        importMetaUrl: import.meta.url,
        plugin: { specifier: "./channel.js", exportName: "plugin" },
        runtime: { specifier: "./channel.js", exportName: "setRuntime" },
        registerSetupRuntime(api) { api.logger.info("${id} " + api.registrationMode); ${early} },
      });`,
  },
});
