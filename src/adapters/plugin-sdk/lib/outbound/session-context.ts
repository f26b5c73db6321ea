import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { normalizeOptionalString } from "../coerce/strings.js";
import { type ChatType, normalizeChatType, parseAgentSessionKey } from "../routing/session-keys.js";

const REQUESTER = [
  "requesterAccountId",
  "requesterSenderId",
  "requesterSenderName",
  "requesterSenderUsername",
  "requesterSenderE164",
] as const;

type Requester = (typeof REQUESTER)[number];

export type OutboundSessionContext = Partial<Record<"key" | "policyKey" | "agentId" | Requester, string>> & {
  conversationType?: "direct" | "group";
  /** Only as the caller stated it, and never guessed from a key. */
  conversationKind?: ChatType;
};

/** On whose behalf a send is made. Blank members are left out, and if all are there is no context. */
export const buildOutboundSessionContext = (
  params: Partial<
    Record<"sessionKey" | "policySessionKey" | "conversationType" | "agentId" | Requester, string | null>
  > & {
    cfg: OpenClawConfig;
    isGroup?: boolean | null;
  },
): OutboundSessionContext | undefined => {
  const [key, policyKey] = [params.sessionKey, params.policySessionKey].map(normalizeOptionalString);
  const stated = normalizeChatType(params.conversationType);
  const flagged = typeof params.isGroup === "boolean" ? (params.isGroup ? "group" : "direct") : undefined;
  const inKey = normalizeChatType(/:(direct|dm|group|channel):/i.exec(policyKey ?? key ?? "")?.[1]);
  const type = stated ?? inKey ?? flagged;
  const members = Object.entries({
    key,
    policyKey,
    conversationType: type === "channel" ? "group" : type,
    conversationKind: stated ?? flagged,
    agentId: normalizeOptionalString(params.agentId) ?? (key && (parseAgentSessionKey(key)?.agentId ?? "main")),
    ...Object.fromEntries(REQUESTER.map((name) => [name, normalizeOptionalString(params[name])])),
  }).filter(([, value]) => value !== undefined);
  return members.length > 0 ? Object.fromEntries(members) : undefined;
};
