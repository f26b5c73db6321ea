import type { Problem } from "../diagnostics/diagnostic.js";

/** A program that speaks MCP on its standard input and output. */
export interface LocalEndpoint {
  readonly transport: "stdio";
  readonly command: string;
  readonly args: ReadonlyArray<string>;
  readonly env: Readonly<Record<string, string>>;
  readonly cwd?: string;
}

/** How to speak to a remote server, whatever its address. `auto` tries streamable HTTP, then SSE. */
export interface RemoteWire {
  readonly transport: "streamable-http" | "sse" | "auto";
  readonly sslVerify: boolean;
  /** Paths of PEM files. */
  readonly clientCert?: string;
  readonly clientKey?: string;
}

/** Where a remote server is, and who is asking. Both parts may be secret. */
export interface Address {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
}

export type RemoteEndpoint = RemoteWire & Address;

export type Endpoint = LocalEndpoint | RemoteEndpoint;

const PATH_KEYS = ["command", "cwd", "clientCert", "clientKey"];

export const AT_HOME = /^~([/\\]|$)/;

/** The endpoint, with `expand` applied to each of its paths that starts at `~`. Arguments are passed as they are. */
export const fromHome = (endpoint: Endpoint, expand: (path: string) => string): Endpoint => {
  const paths = Object.entries(endpoint).filter(([key, path]) => PATH_KEYS.includes(key) && AT_HOME.test(path));
  return { ...endpoint, ...Object.fromEntries(paths.map(([key, path]) => [key, expand(path)])) };
};

/** One server, as the config, a manifest or a bundle declares it. It is plain data, so two readings can be compared. */
export interface DeclaredServer {
  readonly name: string;
  /** The front of its tools' names. No other declared server has it. */
  readonly safeName: string;
  /** For a server `a`, the safe names such as `a__b`. Its tools keep clear of those servers' names. */
  readonly nestedNames?: ReadonlyArray<string>;
  /** Nothing for a server in `mcp.servers`. */
  readonly pluginId?: string;
  readonly enabled: boolean;
  /** Set if the entry cannot be understood. Such a server is never connected, even through a resolver. */
  readonly problem?: Problem;
  /** Nothing if the entry has neither a command nor a usable URL: only a resolver can connect it then. */
  readonly endpoint?: Endpoint;
  /** What a resolver's address is spoken to with. */
  readonly wire: RemoteWire;
  readonly connectionTimeoutMs: number;
  readonly requestTimeoutMs: number;
  readonly toolFilter: { readonly include?: ReadonlyArray<string>; readonly exclude?: ReadonlyArray<string> };
}
