/** Who may answer an approval, by a channel's own settings. */
import type { Open, OpenClawConfig } from "../../../../domain/contract/values.js";
import { shouldSuppressLocalNativeExecApprovalPrompt } from "./native.js";

type Account = { cfg: OpenClawConfig; accountId?: string | null };
type Sender = Account & { senderId?: string | null };
type Enabled = boolean | "auto";

export const isChannelExecApprovalClientEnabledFromConfig = (params: {
  enabled?: Enabled;
  approverCount: number;
}): boolean => params.approverCount > 0 && (params.enabled === true || params.enabled === "auto");

export const createChannelExecApprovalProfile = (
  params: Open<{
    resolveConfig: (account: Account) => Open<{ enabled?: Enabled; target?: "dm" | "channel" | "both" }> | undefined;
    resolveApprovers: (account: Account) => string[];
    normalizeSenderId?: (value: string) => string | undefined;
    isTargetRecipient?: (sender: Sender) => boolean;
  }>,
) => {
  const isApprover = (sender: Sender): boolean => {
    const given = sender.senderId?.trim();
    const id = given && params.normalizeSenderId ? params.normalizeSenderId(given) : given;
    return !!id && params.resolveApprovers(sender).includes(id);
  };
  return {
    isClientEnabled: (account: Account): boolean =>
      isChannelExecApprovalClientEnabledFromConfig({
        enabled: params.resolveConfig(account)?.enabled,
        approverCount: params.resolveApprovers(account).length,
      }),
    isApprover,
    isAuthorizedSender: (sender: Sender): boolean =>
      isApprover(sender) || (params.isTargetRecipient?.(sender) ?? false),
    resolveTarget: (account: Account) => params.resolveConfig(account)?.target ?? "dm",
    shouldHandleRequest: (_request: Account): boolean => false,
    shouldSuppressLocalPrompt: shouldSuppressLocalNativeExecApprovalPrompt,
  };
};

/** Chela forwards no request to `approvals.exec.targets`, so being named there gives no say. */
export const isChannelExecApprovalTargetRecipient = (_sender: Open<Sender>): boolean => false;

/** It has the part that judges senders, and none for native delivery. */
export const createApproverRestrictedNativeApprovalCapability = (
  params: Open<{
    channelLabel: string;
    hasApprovers: (account: Account) => boolean;
    isExecAuthorizedSender: (sender: Sender) => boolean;
    isPluginAuthorizedSender?: (sender: Sender) => boolean;
  }>,
) => ({
  authorizeActorAction: ({ approvalKind, ...sender }: Sender & { approvalKind: string }) => {
    const isAllowed = (approvalKind === "plugin" && params.isPluginAuthorizedSender) || params.isExecAuthorizedSender;
    return isAllowed(sender)
      ? { authorized: true }
      : { authorized: false, reason: `You are not among the approvers on ${params.channelLabel}.` };
  },
  getActionAvailabilityState: (account: Account) => ({ kind: params.hasApprovers(account) ? "enabled" : "disabled" }),
});
