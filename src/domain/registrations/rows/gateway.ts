import type { GatewayApi } from "../../contract/gateway.js";
import { HOST_METHODS } from "../../gateway/methods.js";
import { inactive } from "../../inactive.js";
import { args, filledListOf, func, listOf, matching, object, optional, string, text } from "../../shape.js";
import { SERVING_PASSES } from "../modes.js";
import { byId, type Rows, reserved, scope } from "../row.js";
import { routeRows } from "./routes.js";

const HOST_NODE_COMMANDS = ["run", "run.prepare", "which", "notify", "execApprovals.get", "execApprovals.set"].map(
  (name) => `system.${name}`,
);

const prefixes = optional(listOf(text));
const platforms = optional(listOf(text));

export const gatewayRows: Rows<GatewayApi> = {
  ...routeRows,
  registerGatewayMethod: {
    shape: args({ name: text, handler: func, options: optional(object({ scope: optional(scope) })) }),
    names: (name) => [name.trim()],
    gate: (_owner, name) => (HOST_METHODS.includes(name.trim()) ? reserved(name, "the host") : undefined),
    duplicate: "first-wins",
    passes: SERVING_PASSES,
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
    shape: args({
      service: object({
        id: text,
        start: func,
        stop: optional(func),
        reload: optional(object({ configPrefixes: prefixes })),
      }),
    }),
    names: byId,
    duplicate: "owner-repeats",
    listedAs: "services",
    surface: true,
  },
  registerGatewayDiscoveryService: {
    shape: args({ service: object({ id: text, advertise: func }) }),
    names: byId,
    duplicate: "owner-repeats",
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
  },
  registerConfigMigration: {
    shape: args({ migrate: func }),
    duplicate: "accumulate",
    passes: ["setup-module"],
  },
  registerAutoEnableProbe: {
    shape: args({ probe: func }),
    duplicate: "accumulate",
    passes: ["setup-module"],
  },
  registerMigrationProvider: {
    shape: args({ provider: object({ id: text, plan: func, apply: func }) }),
    names: byId,
    duplicate: "first-wins",
    listedAs: "migrationProviderIds",
  },
  registerSecurityAuditCollector: {
    shape: args({ collector: func }),
    duplicate: "accumulate",
  },
  registerNodeHostCommand: {
    shape: args({
      command: object({
        command: text,
        handle: func,
        cap: optional(string),
        prepare: optional(func),
        isAvailable: optional(func),
        watchAvailability: optional(func),
        onDisconnect: optional(func),
        agentTool: optional(
          object({
            name: matching(
              /^[A-Za-z][\w-]{0,63}$/,
              "must start with a letter, and hold up to 64 letters, digits, _ and -",
            ),
            description: text,
            parameters: optional(object()),
            defaultPlatforms: platforms,
          }),
        ),
      }),
    }),
    names: ({ command }) => [command.trim()],
    gate: (_owner, { command }) =>
      HOST_NODE_COMMANDS.includes(command.trim()) ? reserved(command, "the host") : undefined,
    duplicate: "first-wins",
  },
  registerNodeInvokePolicy: {
    shape: args({
      policy: object({
        commands: filledListOf(text),
        handle: func,
        classifyRisk: optional(func),
        defaultPlatforms: platforms,
      }),
    }),
    names: ({ commands }) => commands.map((command) => command.trim()),
    duplicate: "first-wins",
  },
};
