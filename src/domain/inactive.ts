/** Why an accepted registration does nothing. Each completes "It is inactive: …". */
export const inactive = {
  turns: "Chela does not run agent turns",
  sessions: "Chela does not keep sessions",
  chatCommands: "Chela does not read chat messages",
  channels: "Chela does not connect channels",
  cron: "Chela has no scheduler",
  routes: "the gateway does not serve plugins' routes",
  methods: "the gateway does not serve plugins' methods",
  lifecycle: "the gateway does not run plugins' services or life-cycle hooks",
  config: "Chela does not reload or migrate its config",
  installs: "Chela does not install plugins",
  audit: "Chela has no security audit or migration command",
  nodes: "Chela does not connect nodes",
  providers: "Chela does not call providers",
  memory: "Chela has no memory or context pipeline",
  mcp: "Chela does not connect MCP servers",
  workers: "Chela does not provision workers",
  ui: "Chela has no control UI",
  /** For parts of OpenClaw's own product, which a plugin host has no occasion for. */
  never: (feature: string): string => `Chela has no ${feature}`,
} as const;
