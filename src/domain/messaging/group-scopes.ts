/** Settings that are given for a server, a room in it or a topic in that. The narrowest that speaks decides. */

import type { Open } from "../contract/values.js";
import { getIn, isText, lowered } from "../data.js";
import { keyInAnyCase } from "./channel-section.js";

export type GroupToolPolicyConfig = Open<{ allow?: string[]; alsoAllow?: string[]; deny?: string[] }>;

export type GroupToolPolicyBySenderConfig = Record<string, GroupToolPolicyConfig>;

export interface ScopeNode {
  requireMention?: boolean;
  tools?: GroupToolPolicyConfig;
  toolsBySender?: GroupToolPolicyBySenderConfig;
  introHint?: string;
}

export interface ScopeTree {
  defaults?: ScopeNode;
  scopes: Record<string, ScopeNode>;
}

export type ScopePath = string[];

type Place = { tree: ScopeTree; path: ScopePath };

export type ToolPolicySender = { senderPolicyMode?: "always" | "never" } & Partial<
  Record<"messageProvider" | `sender${"Id" | "Name" | "Username" | "E164"}`, string | null>
>;

/** With its length, so that no id can pass for two. */
export const encodeScopeSegment = (value: string): string => `${value.length}:${value}`;

export const scopeKey = (...segments: Array<readonly [prefix: string, value: string]>): string =>
  segments.map(([prefix, value]) => `${prefix}:${encodeScopeSegment(value)}`).join("/");

export const resolveScopeKeyCaseInsensitive = (tree: ScopeTree, key: string | null | undefined) =>
  key ? (keyInAnyCase(tree.scopes, key) ?? keyInAnyCase(tree.scopes, key.trim())) : undefined;

const scopesOn = ({ tree, path }: Place): ScopeNode[] =>
  path.toReversed().flatMap((key) => (getIn(tree.scopes, [key]) as ScopeNode | undefined) ?? []);

const firstOn = <A>(place: Place, read: (node: ScopeNode) => A | undefined): A | undefined =>
  [...scopesOn(place), place.tree.defaults ?? {}].map(read).find((value) => value !== undefined);

export interface MentionOverride {
  requireMentionOverride?: boolean;
  overrideOrder?: "before-config" | "after-config";
}

export const resolveScopeRequireMention = (
  params: Place & MentionOverride & { configuredScopeDefaultsToNoMention?: boolean },
): boolean => {
  const { requireMentionOverride: override } = params;
  const set = firstOn(params, ({ requireMention }) =>
    typeof requireMention === "boolean" ? requireMention : undefined,
  );
  const said = params.overrideOrder === "before-config" ? (override ?? set) : (set ?? override);
  return said ?? !(params.configuredScopeDefaultsToNoMention && scopesOn(params).length > 0);
};

export const resolveScopeIntroHint = (place: Place): string | undefined => firstOn(place, ({ introHint }) => introHint);

const withoutAt = (text: string): string => text.replace(/^@/, "");

/** A key of `toolsBySender` in one spelling. One with no kind is an id. */
const senderKey = (key: string): string => {
  const [, kind, rest = ""] = /^(channel|id|e164|username|name):(.*)$/s.exec(lowered(key)) ?? [];
  if (!kind) return lowered(key) === "*" ? "*" : `id:${withoutAt(lowered(key))}`;
  if (kind === "channel") return `channel:${rest.trim().replace(/(?<!\s)\s*:\s*/, ":")}`;
  return `${kind}:${kind === "username" ? withoutAt(rest.trim()) : rest.trim()}`;
};

export const resolveToolsBySender = (
  params: ToolPolicySender & { toolsBySender?: GroupToolPolicyBySenderConfig },
): GroupToolPolicyConfig | undefined => {
  const ids = [lowered(params.senderId), withoutAt(lowered(params.senderId))];
  const provider = lowered(params.messageProvider);
  const keyOf = (kind: string, value?: string | null) => (isText(value) ? [senderKey(`${kind}:${value}`)] : []);
  const wanted = [
    ...(provider ? ids.flatMap((one) => keyOf(`channel:${provider}`, one)) : []),
    ...ids.flatMap((one) => keyOf("id", one)),
    ...keyOf("e164", params.senderE164),
    ...keyOf("username", params.senderUsername),
    ...keyOf("name", params.senderName),
    "*",
  ];
  const policies = Object.entries(params.toolsBySender ?? {}).map(([key, policy]) => ({ key: senderKey(key), policy }));
  return wanted.flatMap((key) => policies.find((one) => one.key === key && one.policy)?.policy ?? [])[0];
};

export const resolveScopeToolsPolicy = (params: Place & ToolPolicySender): GroupToolPolicyConfig | undefined =>
  firstOn(params, ({ tools, toolsBySender }) =>
    params.senderPolicyMode === "never" ? tools : (resolveToolsBySender({ ...params, toolsBySender }) ?? tools),
  );
