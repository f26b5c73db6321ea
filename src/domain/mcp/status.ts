import type { Problem } from "../diagnostics/diagnostic.js";
import { secretsOf } from "./address.js";
import type { Route } from "./routes.js";
import type { LocalEndpoint } from "./server.js";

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
