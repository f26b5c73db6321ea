import { type Path, textsIn } from "../data.js";
import { type Registry, registered } from "../registrations/registry.js";
import { channelPluginOf } from "../registrations/rows/channels.js";

/** What a change to a config key calls for: a new gateway, a new generation of the rule's plugin, or nothing. */
type ReloadClass = "restart" | "hot" | "noop";

export interface ReloadRule {
  /** A dotted path. It matches whole keys. */
  readonly prefix: string;
  readonly kind: ReloadClass;
  readonly pluginId?: string;
}

export const rules = (kind: ReloadClass, prefixes: ReadonlyArray<string> = [], pluginId?: string): ReloadRule[] =>
  prefixes.map((prefix) => ({ prefix: prefix.trim(), kind, pluginId }));

/** Read once, as the gateway starts. No plugin's rule changes that. */
const RESTART_KEYS = [
  ...["port", "bind", "customBindHost", "auth.mode", "auth.token", "auth.password", "tls"].map(
    (key) => `gateway.${key}`,
  ),
  "discovery",
  "storage",
];

/** Read by the host whenever it needs them, or there for plugins to read so. */
const LIVE_KEYS = [
  ...["agents", "channels", "commands", "diagnostics", "gateway", "hooks", "logging", "plugins", "secrets", "security"],
  ...["tools", "$schema", "bindings", "cron", "mcp", "messages", "meta", "models", "session", "skills", "ui", "wizard"],
  "cloudWorkers",
  "accessGroups",
  "auth",
  "tts",
];

/** A running account holds the config that it was started with, and these keys say whom it answers. */
export const channelRules = (channelId: string, pluginId?: string): ReloadRule[] =>
  rules("hot", [`channels.${channelId}`, "channels.defaults", "accessGroups"], pluginId);

export const rulesIn = (registry: Registry): ReadonlyArray<ReloadRule> => [
  ...registered(registry, "registerReload").flatMap(({ owner, args: [given] }) => [
    ...rules("restart", given.restartPrefixes, owner.id),
    ...rules("hot", given.hotPrefixes, owner.id),
    ...rules("noop", given.noopPrefixes, owner.id),
  ]),
  ...registered(registry, "registerService").flatMap(({ owner, args: [service] }) =>
    rules("hot", service.reload?.configPrefixes, owner.id),
  ),
  ...registered(registry, "registerChannel").flatMap(({ owner, args: [given] }) => {
    // Nothing has checked a channel's `reload`.
    const { id, reload } = channelPluginOf(given);
    return [
      ...rules("hot", textsIn(reload?.configPrefixes), owner.id),
      ...rules("noop", textsIn(reload?.noopPrefixes), owner.id),
      ...channelRules(id, owner.id),
    ];
  }),
];

/** The longest prefix decides, and of two that are as long the earlier. */
export const classOf = (path: Path, among: ReadonlyArray<ReloadRule>): ReloadClass | undefined => {
  const dotted = `${path.join(".")}.`;
  const matching = among.filter(({ prefix }) => dotted.startsWith(`${prefix}.`));
  return matching.toSorted((a, b) => b.prefix.length - a.prefix.length)[0]?.kind;
};

/** A key that nobody has a rule for may have been read by anyone, so it needs a restart. */
export const needsRestart = (path: Path, pluginRules: ReadonlyArray<ReloadRule>): boolean =>
  classOf(path, rules("restart", RESTART_KEYS)) !== undefined ||
  (classOf(path, [...pluginRules, ...rules("noop", LIVE_KEYS)]) ?? "restart") === "restart";
