import { type Problem, problemOf } from "../diagnostics/diagnostic.js";
import { secretsOf } from "./address.js";
import type { Connection } from "./connection.js";
import { type LiveRoute, problemWith, type Route } from "./routes.js";
import type { LocalEndpoint } from "./server.js";
import type { McpToolSpec } from "./tools.js";

/** A declared server, with nothing in it that could be secret. */
export interface McpServerStatus {
  readonly name: string;
  /** `scoped` is a server that a resolver connects for each requester. */
  readonly state: "ready" | "failed" | "scoped" | "disabled";
  readonly transport: "stdio" | "streamable-http" | "sse" | "auto";
  /** A static server's command, or its URL's origin. */
  readonly target?: string;
  /** The plugin that declares it, if the config does not. */
  readonly pluginId?: string;
  readonly resolverPluginId?: string;
  /** The names of a ready server's tools, before the tool policy. */
  readonly tools: ReadonlyArray<string>;
  readonly error?: Problem;
}

/** A whole command line is often written as the command. */
const programOf = (endpoint: LocalEndpoint): string =>
  secretsOf({ ...endpoint, args: [], env: {} }).reduce(
    (rest, secret) => rest.replaceAll(secret, "***"),
    endpoint.command,
  );

export const statusOf = (route: Route, outcome: Partial<Pick<McpServerStatus, "tools" | "error">>): McpServerStatus => {
  const { name, enabled, pluginId, endpoint, wire } = route.server;
  const { tools = [], error } = outcome;
  const own = route.kind === "scoped" || route.kind === "unresolved" ? undefined : endpoint;
  return {
    name,
    state: !enabled ? "disabled" : error ? "failed" : route.kind === "scoped" ? "scoped" : "ready",
    transport: (own ?? wire).transport,
    ...(own && { target: own.transport === "stdio" ? programOf(own) : new URL(own.url).origin }),
    ...(pluginId && { pluginId }),
    ...(route.kind === "scoped" && { resolverPluginId: route.resolver.owner.id }),
    tools,
    ...(enabled && error && { error }),
  };
};

/** One connection, whoever's it is. */
export interface Held {
  readonly phase: Connection["phase"];
  readonly specs: ReadonlyArray<McpToolSpec>;
}

/** `atMs` is when a connection failed or was lost. A fault in the declaration has none. */
export type Fault = Problem & { readonly atMs?: number };

/** A row of `mcp.status`: what is known of a server without connecting it. It names no session and no requester. */
export interface McpServerReport extends Omit<McpServerStatus, "state" | "error"> {
  /** `idle` has no open connection, and no known fault. `refused` is never tried, for the reason in `error`. */
  readonly state: McpServerStatus["state"] | "idle" | "refused";
  readonly connections: Readonly<Record<Exclude<Connection["phase"], "closed">, number>>;
  readonly error?: Fault;
}

/** What a scoped server or its resolver says may name the requester, so only the code of it is kept. */
export const faultOf = ({ kind }: LiveRoute, failure: Problem, atMs: number): Fault | undefined => {
  const { code } = failure;
  if (kind === "static") return { ...problemOf(failure), atMs };
  // A requester who has no account is no fault of the server's.
  if (code === "mcp_not_connected") return undefined;
  if (code === "mcp_connections_full") return { ...problemOf(failure), atMs };
  const message = "One requester's connection failed. Others may still be served.";
  return { code, message, fix: "The gateway's log has the cause, which is kept from here as it may name them.", atMs };
};

export const reportOf = (route: Route, held: ReadonlyArray<Held>, fault?: Fault): McpServerReport => {
  const inPhase = (wanted: Held["phase"]): ReadonlyArray<Held> => held.filter(({ phase }) => phase === wanted);
  const ready = inPhase("ready");
  // A scoped server's list is one requester's own.
  const tools = route.kind === "static" ? ready.at(-1)?.specs.map(({ name }) => name) : [];
  const status = statusOf(route, { tools, error: problemWith(route) ?? fault });
  const states: Record<Route["kind"], McpServerReport["state"]> = {
    static: ready.length > 0 ? "ready" : fault ? "failed" : "idle",
    scoped: "scoped",
    unresolved: "refused",
    off: route.server.enabled ? "refused" : "disabled",
  };
  return {
    ...status,
    state: states[route.kind],
    connections: {
      resolving: inPhase("resolving").length,
      connecting: inPhase("connecting").length,
      ready: ready.length,
    },
  };
};
