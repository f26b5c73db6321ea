import type { CliBundleMcpMode } from "../contract/agent-runtimes.js";
import { getIn, isRecord } from "../data.js";

/** Backends' own flags name the host's server so, as in `--allowedTools mcp__openclaw__*`. */
const SERVER = "openclaw";

export const TOKEN_VARIABLE = "OPENCLAW_MCP_TOKEN";

export const mcpNameOf = (tool: string): string => `mcp__${SERVER}__${tool}`;

export const isBridged = (name: unknown): boolean => new RegExp(`^mcp_+${SERVER}_`).test(String(name));

export interface Endpoint {
  readonly url: string;
  readonly token: string;
}

/** How one kind of program is told of the host's server. The token is never in an argument. */
interface McpMode {
  /** The settings to write, given those that `variable` has pointed to so far. */
  readonly file?: (endpoint: Endpoint, existing: unknown) => object;
  /** It is set to the file's path. */
  readonly variable?: string;
  readonly flags?: (endpoint: Endpoint, path: string) => ReadonlyArray<string>;
}

const serverOf = ({ url, token }: Endpoint) => ({ type: "http", url, headers: { Authorization: `Bearer ${token}` } });

const members = (value: unknown): object => (isRecord(value) ? value : {});

export const MCP_MODES: Readonly<Record<CliBundleMcpMode, McpMode>> = {
  "claude-config-file": {
    file: (endpoint) => ({ mcpServers: { [SERVER]: serverOf(endpoint) } }),
    // `--mcp-config` takes many values, so it must not stand right before the prompt.
    flags: (_endpoint, path) => ["--mcp-config", path, "--strict-mcp-config"],
  },
  "codex-config-overrides": {
    flags: ({ url }) => [
      "-c",
      `mcp_servers={ ${SERVER} = { url = "${url}", bearer_token_env_var = "${TOKEN_VARIABLE}" } }`,
    ],
  },
  "gemini-system-settings": {
    variable: "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
    file: (endpoint, existing) => ({
      ...members(existing),
      mcp: { ...members(getIn(existing, ["mcp"])), allowed: [SERVER] },
      mcpServers: { [SERVER]: { ...serverOf(endpoint), trust: true } },
    }),
  },
};
