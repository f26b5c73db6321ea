import type { GatewayApi, HttpRoute } from "../../contract/gateway.js";
import { inactive } from "../../inactive.js";
import { args, filledListOf, func, listOf, matching, object, oneOf, optional, text } from "../../shape.js";
import { RUNTIME_PASSES } from "../modes.js";
import { byId, type Rows, reserved, scope } from "../row.js";

/** The methods of OpenClaw's protocol that belong to the host. */
const HOST_METHODS = (
  "connect health status agent agent.wait chat.send chat.abort chat.history commands.list tools.catalog tools.effective " +
  "tools.invoke plugin.approval.request plugin.approval.list plugin.approval.resolve plugin.approval.waitDecision " +
  "plugins.sessionAction plugins.uiDescriptors plugins.reload sessions.list sessions.pluginPatch sessions.catalog.list " +
  "sessions.catalog.read sessions.catalog.continue sessions.catalog.archive session.discussion.info " +
  "session.discussion.open cron.add cron.list cron.get cron.remove cron.run cron.update cron.status cron.runs " +
  "environments.list environments.status environments.create environments.destroy node.invoke node.invoke.result " +
  "gateway.suspend.prepare gateway.suspend.status gateway.suspend.resume"
).split(" ");

const HOST_NODE_COMMANDS = ["run", "run.prepare", "which", "notify", "execApprovals.get", "execApprovals.set"].map(
  (name) => `system.${name}`,
);

/** Routes ignore letter case and a trailing slash. */
const routePath = ({ path }: HttpRoute): string => `/${path.trim().toLowerCase().split("/").filter(Boolean).join("/")}`;

const covers = (outer: HttpRoute, inner: HttpRoute): boolean =>
  routePath(outer) === routePath(inner) ||
  (outer.match === "prefix" && routePath(inner).startsWith(routePath(outer).replace(/\/?$/, "/")));

const prefixes = optional(listOf(text));
const beforeFullLoad = [...RUNTIME_PASSES, "setup-runtime"] as const;

export const gatewayRows: Rows<GatewayApi> = {
  registerHttpRoute: {
    shape: args({
      route: object({
        path: text,
        auth: oneOf("gateway", "plugin"),
        handler: func,
        match: optional(oneOf("exact", "prefix")),
        handleUpgrade: optional(func),
      }),
    }),
    names: ({ path }) => [path.trim()],
    duplicate: "owner-replaces",
    keys: (route) => [`${route.match ?? "exact"} ${routePath(route)}`],
    conflict: ([earlier], [later]) =>
      earlier.auth !== later.auth && (covers(earlier, later) || covers(later, earlier))
        ? `overlaps ${earlier.path}, whose auth is "${earlier.auth}"`
        : undefined,
    passes: beforeFullLoad,
    inactive: inactive.routes,
    surface: true,
  },
  registerHttpHandler: {
    shape: args({ handler: func }),
    duplicate: "accumulate",
    inactive: inactive.routes,
    surface: true,
    replacedBy: "registerHttpRoute",
  },
  registerGatewayMethod: {
    shape: args({ name: text, handler: func, options: optional(object({ scope: optional(scope) })) }),
    names: (name) => [name.trim()],
    gate: (_owner, name) => (HOST_METHODS.includes(name.trim()) ? reserved(name, "the host") : undefined),
    duplicate: "first-wins",
    passes: beforeFullLoad,
    inactive: inactive.methods,
    listedAs: "gatewayMethods",
    surface: true,
  },
  registerGatewayAccessPolicy: {
    shape: args({ policy: object({ authorize: func }) }),
    duplicate: "accumulate",
    inactive: inactive.never("operator profiles for it to judge"),
    guards: () => true,
    restricts: true,
  },
  registerService: {
    shape: args({ service: object({ id: text, start: func, stop: optional(func) }) }),
    names: byId,
    duplicate: "owner-repeats",
    inactive: inactive.lifecycle,
    listedAs: "services",
    surface: true,
  },
  registerGatewayDiscoveryService: {
    shape: args({ service: object({ id: text, advertise: func }) }),
    names: byId,
    duplicate: "owner-repeats",
    inactive: inactive.lifecycle,
    listedAs: "gatewayDiscoveryServiceIds",
    surface: true,
  },
  registerReload: {
    shape: args({ rules: object({ restartPrefixes: prefixes, hotPrefixes: prefixes, noopPrefixes: prefixes }) }),
    caveats: (_owner, rules) =>
      [rules.restartPrefixes, rules.hotPrefixes, rules.noopPrefixes].some((list) => list?.length)
        ? []
        : [{ code: "registration_invalid", message: "It names no config prefix.", fix: "Name one, or drop the call." }],
    duplicate: "accumulate",
    inactive: inactive.config,
  },
  registerConfigMigration: {
    shape: args({ migrate: func }),
    duplicate: "accumulate",
    passes: ["setup-module"],
    inactive: inactive.config,
  },
  registerAutoEnableProbe: {
    shape: args({ probe: func }),
    duplicate: "accumulate",
    passes: ["setup-module"],
    inactive: inactive.config,
  },
  registerMigrationProvider: {
    shape: args({ provider: object({ id: text, plan: func, apply: func }) }),
    names: byId,
    duplicate: "first-wins",
    inactive: inactive.audit,
    listedAs: "migrationProviderIds",
  },
  registerSecurityAuditCollector: {
    shape: args({ collector: func }),
    duplicate: "accumulate",
    inactive: inactive.audit,
  },
  registerNodeHostCommand: {
    shape: args({
      command: object({
        command: text,
        handle: func,
        isAvailable: optional(func),
        agentTool: optional(
          object({
            name: matching(
              /^[A-Za-z][\w-]{0,63}$/,
              "must start with a letter, and hold up to 64 letters, digits, _ and -",
            ),
            description: text,
          }),
        ),
      }),
    }),
    names: ({ command }) => [command.trim()],
    gate: (_owner, { command }) =>
      HOST_NODE_COMMANDS.includes(command.trim()) ? reserved(command, "the host") : undefined,
    duplicate: "first-wins",
    inactive: inactive.nodes,
  },
  registerNodeInvokePolicy: {
    shape: args({ policy: object({ commands: filledListOf(text), handle: func }) }),
    names: ({ commands }) => commands.map((command) => command.trim()),
    duplicate: "first-wins",
    inactive: inactive.nodes,
  },
};
