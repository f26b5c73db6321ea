import { sameData } from "../data.js";
import { about, type Diagnostic, type Problem } from "../diagnostics/diagnostic.js";
import { labelOf } from "../registrations/judge.js";
import { type Registry, registered } from "../registrations/registry.js";
import type { Registration } from "../registrations/row.js";
import type { Snapshot } from "../registrations/snapshot.js";
import { serversFor } from "./names.js";
import type { DeclaredServer, Endpoint } from "./server.js";

type Resolver = Registration<"registerMcpServerConnectionResolver">;

/** How a declared server is reached, if at all. */
export type Route = { readonly server: DeclaredServer } & (
  | { readonly kind: "static"; readonly endpoint: Endpoint }
  | { readonly kind: "scoped"; readonly resolver: Resolver }
  /** Its resolver has gone. Its own address may be a placeholder, or a shared account. */
  | { readonly kind: "unresolved" }
  | { readonly kind: "off" }
);

export type LiveRoute = Extract<Route, { kind: "static" | "scoped" }>;

export const isLive = (route: Route): route is LiveRoute => route.kind === "static" || route.kind === "scoped";

/** The server that could have a tool of this name. */
export const routeFor = (routes: ReadonlyArray<Route>, toolName: string): Route | undefined =>
  routes.find(({ server }) => serversFor([server], toolName).length > 0);

const resolversIn = (registry: Registry): ReadonlyArray<Resolver> =>
  registered(registry, "registerMcpServerConnectionResolver");

const resolverOf = (registry: Registry, serverName: string): Resolver | undefined =>
  resolversIn(registry).find(({ names }) => names.includes(serverName));

/** The addresses, by server, that have been seen beside a resolver. */
type Placeholders = ReadonlyMap<string, Endpoint | undefined>;

const routeTo = (server: DeclaredServer, { registry, outcomes }: Snapshot, placeholders: Placeholders): Route => {
  const { name, enabled, problem, pluginId, endpoint } = server;
  // A plugin that has not loaded may mean to resolve its own servers.
  const isServed = pluginId === undefined || outcomes.get(pluginId)?.status === "loaded";
  if (!enabled || problem || !isServed) return { server, kind: "off" };
  const resolver = resolverOf(registry, name);
  if (resolver) return { server, kind: "scoped", resolver };
  return !endpoint || sameData(placeholders.get(name), endpoint)
    ? { server, kind: "unresolved" }
    : { server, kind: "static", endpoint };
};

const generationOf = (route: Route): symbol | undefined =>
  route.kind === "scoped" ? route.resolver.owner.generation : undefined;

interface Routing {
  readonly routes: ReadonlyArray<Route>;
  readonly placeholders: Placeholders;
}

export const NO_ROUTING: Routing = { routes: [], placeholders: new Map() };

/**
 * A route that has not changed is the same object as `before` had, so its connections can stay. A server that has had a
 * resolver turns static only with another address.
 */
export const routingOf = (servers: ReadonlyArray<DeclaredServer>, snapshot: Snapshot, before = NO_ROUTING): Routing => {
  const resolved = servers.filter(({ name }) => resolverOf(snapshot.registry, name));
  const placeholders = new Map([
    ...before.placeholders,
    ...resolved.map(({ name, endpoint }) => [name, endpoint] as const),
  ]);
  const routes = servers.map((server) => {
    const old = before.routes.find((route) => route.server.name === server.name);
    const route = routeTo(server, snapshot, placeholders);
    const isSame =
      old?.kind === route.kind && generationOf(old) === generationOf(route) && sameData(old.server, server);
    return isSame ? old : route;
  });
  return { routes, placeholders };
};

/** Why an enabled server cannot be reached. */
export const problemWith = ({ kind, server }: Route): Problem | undefined =>
  kind === "off"
    ? (server.problem ?? {
        code: "mcp_server_unresolved",
        message: `The MCP server "${server.name}" belongs to the plugin ${server.pluginId}, which has not loaded.`,
        fix: "See `chela plugins doctor` for the reason.",
      })
    : kind === "unresolved"
      ? {
          code: "mcp_server_unresolved",
          message: server.endpoint
            ? `The MCP server "${server.name}" has lost its resolver, and its own address is not used in place of one.`
            : `The MCP server "${server.name}" has no command, no http(s) url and no resolver.`,
          fix: server.endpoint
            ? "Enable the resolver's plugin again. To have one connection for all, change the server's url or restart."
            : "Give it a command or a url, or enable the plugin that resolves it.",
        }
      : undefined;

/** Servers that lack a resolver, and resolvers that lack a server. */
export const mismatchesIn = (routes: ReadonlyArray<Route>, registry: Registry): ReadonlyArray<Diagnostic> => [
  ...routes.flatMap((route) => {
    const problem = route.kind === "unresolved" && problemWith(route);
    return problem ? { ...problem, level: "warn" as const } : [];
  }),
  ...resolversIn(registry)
    .filter(({ names }) => !routes.some(({ server }) => names.includes(server.name)))
    .map(({ owner, method, names }) =>
      about(
        owner,
        "warn",
        {
          code: "mcp_server_undeclared",
          message: "No MCP server has this name, so the resolver is never asked.",
          fix: `Declare "${names[0]}" under mcp.servers in the config, or under mcpServers in the manifest.`,
        },
        labelOf(method, names),
      ),
    ),
];
