/** Bundles are other agents' plugins. They hold content, and no code that the host imports. */

export type BundleFormat = "codex" | "cursor" | "claude" | "agent";

export interface Bundle {
  readonly format: BundleFormat;
  /** What it holds, under OpenClaw's names. */
  readonly capabilities: ReadonlyArray<BundleCapability>;
  /** The files that may declare MCP servers, from its folder. Only the first need not exist. */
  readonly serverFiles: ReadonlyArray<string>;
}

/** Why each part is not used. Nothing for a part that is. */
export const WHY_INACTIVE = {
  skills: undefined,
  mcpServers: undefined,
  commands: "Chela takes commands only from plugins' code",
  agents: "Chela takes agents only from its config",
  hooks: "Chela runs only the hooks that plugins' code registers",
  lspServers: "Chela has no language server client",
  outputStyles: "Chela has no output styles",
  settings: "Chela takes settings only from its config",
  rules: "Chela does not read Cursor's rules",
  apps: "Chela does not connect Codex's apps",
} as const;

export type BundleCapability = keyof typeof WHY_INACTIVE;

interface Layout {
  readonly manifest: string;
  /** Where each part is by default. A manifest adds places under the part's name. */
  readonly parts: Readonly<Partial<Record<BundleCapability, string>>> & { readonly mcpServers: string };
}

/** In the order in which they are tried. */
export const LAYOUTS: Readonly<Record<BundleFormat, Layout>> = {
  codex: {
    manifest: ".codex-plugin/plugin.json",
    parts: { skills: "skills", hooks: "hooks", mcpServers: ".mcp.json", apps: ".app.json" },
  },
  cursor: {
    manifest: ".cursor-plugin/plugin.json",
    parts: {
      skills: "skills",
      commands: ".cursor/commands",
      agents: ".cursor/agents",
      hooks: ".cursor/hooks.json",
      rules: ".cursor/rules",
      mcpServers: ".mcp.json",
    },
  },
  claude: {
    manifest: ".claude-plugin/plugin.json",
    parts: {
      skills: "skills",
      commands: "commands",
      agents: "agents",
      hooks: "hooks",
      mcpServers: ".mcp.json",
      lspServers: ".lsp.json",
      outputStyles: "output-styles",
      settings: "settings.json",
    },
  },
  agent: { manifest: "plugin.json", parts: { skills: "skills", mcpServers: "mcp.json" } },
};

/** Any of these makes a folder with no manifest a Claude bundle. */
export const BARE_MARKERS = ["skills", "commands", "agents", "hooks", ".mcp.json", ".lsp.json", "settings.json"];

/** From the first of `names` that has a letter or a digit. */
export const bundleId = (names: ReadonlyArray<string | undefined>): string =>
  names
    .map((name) =>
      name
        ?.toLowerCase()
        .match(/[a-z0-9]+/g)
        ?.join("-"),
    )
    .find(Boolean) ?? "bundle-plugin";
