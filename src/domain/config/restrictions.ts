import { childrenOf, expandPattern, getIn, isRecord, type Path, startsWith } from "../data.js";
import { nearest } from "../text.js";

/** A key that says who may connect or what they may call, and that Chela does not enforce. It is never ignored. */
interface Restriction {
  /** Dotted; `*` stands for any one key. */
  readonly key: string;
  readonly what: string;
  readonly inForce?: (value: unknown) => boolean;
}

const isSet = (value: unknown): boolean =>
  typeof value === "object" ? childrenOf(value).some(([, child]) => isSet(child) || isRecord(child)) : Boolean(value);

const isOn = (mode: unknown): boolean => mode !== undefined && mode !== "off";

const AGENTS = ["agents.defaults", "agents.list.*", "agents.entries.*"];
const TOOL_SCOPES = ["tools", "agents.list.*.tools", "agents.entries.*.tools"];

const restrictions: ReadonlyArray<Restriction> = [
  {
    key: "gateway.auth.mode",
    what: 'a mode that is not exactly "token", "password" or "none"',
    inForce: (mode) => mode !== undefined && !["token", "password", "none"].includes(String(mode)),
  },
  { key: "gateway.auth.trustedProxy", what: "trusted-proxy sign-in" },
  { key: "gateway.auth.allowTailscale", what: "Tailscale sign-in" },
  { key: "gateway.auth.identityScopes", what: "scopes by identity" },
  { key: "gateway.tailscale.mode", what: "Tailscale sign-in", inForce: isOn },
  { key: "gateway.roles", what: "operator roles" },
  { key: "agents.defaults.tools", what: "a tool policy under agents.defaults" },
  ...TOOL_SCOPES.flatMap((scope) => [
    { key: `${scope}.byProvider`, what: "tool policy by provider" },
    { key: `${scope}.toolsBySender`, what: "tool policy by sender" },
    { key: `${scope}.subagents.tools`, what: "tool policy for subagents" },
  ]),
  ...AGENTS.map((scope) => ({ key: `${scope}.sandbox.mode`, what: "a sandbox", inForce: isOn })),
];

export const unenforced = (config: unknown): ReadonlyArray<Restriction & { readonly path: Path }> =>
  restrictions.flatMap((restriction) =>
    expandPattern(config, restriction.key)
      .filter((path) => (restriction.inForce ?? isSet)(getIn(config, path)))
      .map((path) => ({ ...restriction, path })),
  );

const RULE_SCOPES = [...TOOL_SCOPES, "gateway.tools", "gateway.nodes.commands", "plugins"];
const RULE_LISTS = [
  ...RULE_SCOPES.flatMap((scope) => [`${scope}.allow`, `${scope}.deny`]),
  "gateway.nodes.allowCommands",
  "gateway.nodes.denyCommands",
  "commands.allowFrom",
  "commands.ownerAllowFrom",
];
const RULE_KEYS = ["allow", "alsoAllow", "deny", "profile"];
const NODE_RULE_KEYS = ["commands", "allowCommands", "denyCommands", "pluginTools"];

/** Keys such as `tools.denny`, which were meant to restrict and would not. */
export const misspeltRules = (config: unknown): ReadonlyArray<{ readonly path: Path; readonly meant: string }> =>
  [...RULE_SCOPES, "gateway.nodes"]
    .flatMap((scope) => expandPattern(config, `${scope}.*`))
    .flatMap((path) => {
      const isOfNodes = path.length === 3 && startsWith(path, ["gateway", "nodes"]);
      const meant = nearest(String(path.at(-1)), isOfNodes ? NODE_RULE_KEYS : RULE_KEYS);
      return meant && meant !== path.at(-1) ? [{ path, meant }] : [];
    });

/** Whether `path` is an entry of an allow or deny list, where an unset `${NAME}` would quietly change who may do what. */
export const isAccessRule = (config: unknown, path: Path): boolean =>
  RULE_LISTS.some((pattern) => expandPattern(config, pattern).some((list) => startsWith(path, list)));
