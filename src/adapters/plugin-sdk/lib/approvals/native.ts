/**
 * OpenClaw forwards approval requests to a channel's own cards and buttons. Chela asks in text, and takes `/approve`.
 * Channels build these parts as they load, so each is made, and says that no request takes the native way.
 */
import type { Open } from "../../../../domain/contract/values.js";

const no = (_params?: unknown): boolean => false;

export const CHANNEL_APPROVAL_NATIVE_RUNTIME_CONTEXT_CAPABILITY = "approval.native";

export const createNativeApprovalChannelRouteGates = (_params: Open) => ({
  canApprovalPotentiallyRouteToChannel: no,
  canAnyApprovalPotentiallyRouteToChannel: no,
  isNativeApprovalHandlerConfigured: no,
  isSessionApprovalEligible: no,
  isExplicitTargetEligible: no,
  shouldHandleApprovalRequest: no,
});

export const createChannelNativeOriginTargetResolver =
  (_params: Open) =>
  (_input: Open): null =>
    null;

export const createChannelApproverDmTargetResolver =
  (_params: Open) =>
  (_input: Open): never[] => [];

export const createNativeApprovalForwardingFallbackSuppressor = (_params: Open) => no;

/** The text prompt is the only one, so it must never be held back. */
export const shouldSuppressLocalNativeExecApprovalPrompt = no;

export const createLazyChannelApprovalNativeRuntimeAdapter = (params: Open<{ eventKinds?: readonly string[] }>) => ({
  eventKinds: params.eventKinds,
  availability: { isConfigured: no, shouldHandle: no },
});
