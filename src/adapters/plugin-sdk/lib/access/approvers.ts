/** Who may answer an approval request from a chat. */

import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { uniqueStrings } from "../coerce/lists.js";
import { normalizeOptionalString } from "../coerce/strings.js";
import type { Entries } from "./types.js";

type Inputs = Partial<Record<"explicit" | "allowFrom" | "extraAllowFrom", Entries | null>> & {
  defaultTo?: string | null;
};

interface Normalizers {
  normalizeApprover: (value: string | number) => string | undefined;
  normalizeDefaultTo?: (value: string) => string | undefined;
}

type Context = { cfg: OpenClawConfig; accountId?: string | null };
type Actor = Context & { senderId?: string | null };
type Action = Actor & { action: "approve"; approvalKind: string };
type Authorization = { authorized: boolean; reason?: string };

interface Adapter {
  channelLabel: string;
  normalizeSenderId?: (value: string) => string | undefined;
}

export const resolveApprovalApprovers = (params: Inputs & Normalizers): string[] => {
  const { normalizeApprover, normalizeDefaultTo = normalizeApprover } = params;
  const idsIn = (list?: Entries | null) => (list ?? []).flatMap((entry) => normalizeApprover(entry) || []);
  const explicit = idsIn(params.explicit);
  if (explicit.length > 0) return uniqueStrings(explicit);
  const defaultTo = normalizeOptionalString(params.defaultTo);
  const usual = defaultTo && normalizeDefaultTo(defaultTo);
  return uniqueStrings([...idsIn(params.allowFrom), ...idsIn(params.extraAllowFrom), ...(usual ? [usual] : [])]);
};

const SAME_CHAT = Symbol.for("chela.implicitSameChatApproval");

export const markImplicitSameChatApprovalAuthorization = (result: Authorization): Authorization =>
  Object.defineProperty(result, SAME_CHAT, { value: true });

export const isImplicitSameChatApprovalAuthorization = (result: Authorization | null | undefined): boolean =>
  Boolean(result && SAME_CHAT in result);

const senderOf = ({ normalizeSenderId = normalizeOptionalString }: Adapter, { senderId }: Actor) =>
  senderId ? normalizeSenderId(senderId) : undefined;

/** With no approvers it allows, and marks the answer so that the caller can hold the sender to the chat's own rules. */
export const createResolvedApproverActionAuthAdapter = (
  params: Adapter & { resolveApprovers: (context: Context) => string[] },
) => ({
  authorizeActorAction: (action: Action): Authorization => {
    const approvers = params.resolveApprovers({ cfg: action.cfg, accountId: action.accountId });
    if (approvers.length === 0) return markImplicitSameChatApprovalAuthorization({ authorized: true });
    const sender = senderOf(params, action);
    if (sender && approvers.includes(sender)) return { authorized: true };
    return {
      authorized: false,
      reason: `Only an approver may answer ${action.approvalKind} requests on ${params.channelLabel}.`,
    };
  },
});

export const createChannelApprovalAuth = (
  params: Adapter &
    Normalizers & {
      resolveInputs: (context: Context) => Inputs;
      isWildcardAuthorized?: (params: {
        purpose: "sender" | "action";
        senderId?: string;
        inputs: Inputs;
        approvers: ReadonlyArray<string>;
      }) => boolean;
    },
) => {
  const adapter = { ...params, normalizeSenderId: params.normalizeSenderId ?? params.normalizeApprover };
  const resolveApprovers = (context: Context) =>
    resolveApprovalApprovers({ ...params, ...params.resolveInputs(context) });
  const isWildcard = (purpose: "sender" | "action", actor: Actor): boolean =>
    params.isWildcardAuthorized?.({
      purpose,
      senderId: senderOf(adapter, actor),
      inputs: params.resolveInputs(actor),
      approvers: resolveApprovers(actor),
    }) === true;
  const listed = createResolvedApproverActionAuthAdapter({ ...adapter, resolveApprovers });
  return {
    resolveApprovers,
    isAuthorizedSender: (actor: Actor): boolean =>
      isWildcard("sender", actor) || resolveApprovers(actor).includes(senderOf(adapter, actor) ?? ""),
    approvalAuth: {
      authorizeActorAction: (action: Action): Authorization =>
        isWildcard("action", action) ? { authorized: true } : listed.authorizeActorAction(action),
    },
  };
};
