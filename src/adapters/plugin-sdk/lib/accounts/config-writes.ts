/** `configWrites: false` keeps a conversation from changing config, and a channel's settings from being changed by one. */
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { normalizeAccountId } from "../../account-id.js";
import { normalizeLowercaseStringOrEmpty } from "../coerce/strings.js";
import { resolveAccountEntry } from "./entries.js";
import { accountsOf, sectionOf } from "./section.js";

export interface ConfigWriteScope {
  channelId?: string | null | undefined;
  accountId?: string | null | undefined;
}

export type ConfigWriteTarget =
  | { kind: "global" }
  | { kind: "channel" | "account"; scope: ConfigWriteScope }
  | { kind: "ambiguous"; scopes: ConfigWriteScope[] };

interface Denial {
  allowed: false;
  reason: "ambiguous-target" | "origin-disabled" | "target-disabled";
  blockedScope?: { kind: "origin" | "target"; scope: ConfigWriteScope };
}

export type ConfigWriteAuthorizationResult = { allowed: true } | Denial;

export const resolveChannelConfigWrites = (params: ConfigWriteScope & { cfg: OpenClawConfig }): boolean => {
  const section = sectionOf(params.cfg, params.channelId ?? "");
  const account = resolveAccountEntry(accountsOf(section), normalizeAccountId(params.accountId));
  return (account?.configWrites ?? section?.configWrites) !== false;
};

export const authorizeConfigWrite = (params: {
  cfg: OpenClawConfig;
  origin?: ConfigWriteScope;
  target?: ConfigWriteTarget;
  allowBypass?: boolean;
}): ConfigWriteAuthorizationResult => {
  const { cfg, origin, target } = params;
  if (params.allowBypass) return { allowed: true };
  if (target?.kind === "ambiguous") return { allowed: false, reason: "ambiguous-target" };
  const scopes = { origin, target: target?.kind === "global" ? undefined : target?.scope };
  for (const kind of ["origin", "target"] as const) {
    const scope = scopes[kind];
    if (scope && !resolveChannelConfigWrites({ ...scope, cfg })) {
      return { allowed: false, reason: `${kind}-disabled`, blockedScope: { kind, scope } };
    }
  }
  return { allowed: true };
};

/** Only an administrator on the gateway's own chat. */
export const canBypassConfigWritePolicy = (params: {
  channel?: string | null;
  gatewayClientScopes?: string[] | null;
}): boolean =>
  normalizeLowercaseStringOrEmpty(params.channel) === "webchat" &&
  params.gatewayClientScopes?.includes("operator.admin") === true;

export const formatConfigWriteDeniedMessage = (params: {
  result: Denial;
  fallbackChannelId?: string | null;
}): string => {
  if (params.result.reason === "ambiguous-target") {
    return "A whole channel, or its list of accounts, cannot be replaced from a conversation. Name one setting.";
  }
  const { channelId, accountId } = params.result.blockedScope?.scope ?? {};
  const section = `channels.${channelId ?? params.fallbackChannelId ?? "<channel>"}`;
  const key = `${accountId ? `${section}.accounts.${accountId}` : section}.configWrites`;
  return `Config cannot be changed from here while ${key} is false.`;
};
