/** What a message adapter may declare, and the checks by which a plugin's tests back each claim. */

import type { Awaitable } from "../../../../domain/contract/values.js";
import { isText } from "../../../../domain/data.js";

const DURABLE = [
  "text",
  "media",
  "poll",
  "payload",
  "silent",
  "replyTo",
  "thread",
  "nativeQuote",
  "messageSendingHooks",
  "batch",
  "reconcileUnknownSend",
  "afterSendSuccess",
  "afterCommit",
] as const;
const LIVE = [
  "draftPreview",
  "previewFinalization",
  "progressUpdates",
  "nativeStreaming",
  "quietFinalization",
] as const;
const FINALIZER = [
  "finalEdit",
  "normalFallback",
  "discardPending",
  "previewReceipt",
  "retainOnAmbiguousFailure",
] as const;
const ACK_POLICIES = ["after_receive_record", "after_agent_dispatch", "after_durable_send", "manual"] as const;

export type DurableFinalDeliveryCapability = (typeof DURABLE)[number];
export type ChannelMessageLiveCapability = (typeof LIVE)[number];
export type LivePreviewFinalizerCapability = (typeof FINALIZER)[number];
export type ChannelMessageReceiveAckPolicy = (typeof ACK_POLICIES)[number];

type Claims<Name extends string> = Partial<Record<Name, boolean>>;

export type DurableFinalDeliveryRequirementMap = Claims<DurableFinalDeliveryCapability>;

export interface ChannelMessageLiveAdapterShape {
  capabilities?: Claims<ChannelMessageLiveCapability>;
  finalizer?: { capabilities?: Claims<LivePreviewFinalizerCapability> };
}

export interface ChannelMessageReceiveAdapterShape {
  defaultAckPolicy?: ChannelMessageReceiveAckPolicy;
  supportedAckPolicies?: readonly ChannelMessageReceiveAckPolicy[];
}

type Proving<Name extends string> = { adapterName: string; proofs: Partial<Record<Name, () => Awaitable<void>>> };

const claimsOf = <Name extends string>(names: readonly Name[]) => {
  const list = (claims: Claims<Name> | undefined): Name[] => names.filter((name) => claims?.[name] === true);
  const verify = async ({ adapterName, proofs, capabilities }: Proving<Name> & { capabilities?: Claims<Name> }) => {
    const declared = list(capabilities);
    for (const name of declared) {
      const proof = proofs[name];
      if (!proof) throw new Error(`${adapterName} declares "${name}", and has no proof of it. Add proofs.${name}.`);
      await proof();
    }
    return names.map((capability) => ({
      capability,
      status: declared.includes(capability) ? ("verified" as const) : ("not_declared" as const),
    }));
  };
  return { list, verify };
};

export const { list: listDeclaredDurableFinalCapabilities, verify: verifyDurableFinalCapabilityProofs } =
  claimsOf(DURABLE);

export const { list: listDeclaredChannelMessageLiveCapabilities, verify: verifyChannelMessageLiveCapabilityProofs } =
  claimsOf(LIVE);

export const {
  list: listDeclaredLivePreviewFinalizerCapabilities,
  verify: verifyLivePreviewFinalizerCapabilityProofs,
} = claimsOf(FINALIZER);

export const listDeclaredReceiveAckPolicies = (
  receive: ChannelMessageReceiveAdapterShape | undefined,
): ChannelMessageReceiveAckPolicy[] => {
  const declared = receive?.supportedAckPolicies?.length ? receive.supportedAckPolicies : [receive?.defaultAckPolicy];
  return ACK_POLICIES.filter((policy) => declared.includes(policy));
};

export const verifyChannelMessageReceiveAckPolicyProofs = async (
  params: Proving<ChannelMessageReceiveAckPolicy> & { receive?: ChannelMessageReceiveAdapterShape },
) => {
  const capabilities = Object.fromEntries(listDeclaredReceiveAckPolicies(params.receive).map((name) => [name, true]));
  const results = await claimsOf(ACK_POLICIES).verify({ ...params, capabilities });
  return results.map(({ capability, status }) => ({ policy: capability, status }));
};

export const verifyChannelMessageAdapterCapabilityProofs = (
  params: Proving<DurableFinalDeliveryCapability> & {
    adapter: { durableFinal?: { capabilities?: DurableFinalDeliveryRequirementMap } };
  },
) => verifyDurableFinalCapabilityProofs({ ...params, capabilities: params.adapter.durableFinal?.capabilities });

type WithLive = { adapter: { live?: ChannelMessageLiveAdapterShape } };

export const verifyChannelMessageLiveCapabilityAdapterProofs = (
  params: Proving<ChannelMessageLiveCapability> & WithLive,
) => verifyChannelMessageLiveCapabilityProofs({ ...params, capabilities: params.adapter.live?.capabilities });

export const verifyChannelMessageLiveFinalizerProofs = (params: Proving<LivePreviewFinalizerCapability> & WithLive) =>
  verifyLivePreviewFinalizerCapabilityProofs({ ...params, capabilities: params.adapter.live?.finalizer?.capabilities });

export const verifyChannelMessageReceiveAckPolicyAdapterProofs = (
  params: Proving<ChannelMessageReceiveAckPolicy> & { adapter: { receive?: ChannelMessageReceiveAdapterShape } },
) => verifyChannelMessageReceiveAckPolicyProofs({ ...params, receive: params.adapter.receive });

/** What an adapter must declare to be trusted with this send. */
export const deriveDurableFinalDeliveryRequirements = (
  params: Claims<"silent" | "messageSendingHooks" | "payloadTransport" | "batch"> &
    Claims<"reconcileUnknownSend" | "afterSendSuccess" | "afterCommit"> & {
      payload: {
        text?: string | null;
        replyToId?: string | null;
        mediaUrl?: string | null;
        mediaUrls?: ReadonlyArray<string | null | undefined> | null;
      };
      replyToId?: string | null;
      threadId?: string | number | null;
      extraCapabilities?: DurableFinalDeliveryRequirementMap;
    },
): DurableFinalDeliveryRequirementMap => {
  const { payload, silent, batch, reconcileUnknownSend, afterSendSuccess, afterCommit } = params;
  const needs = {
    text: true,
    media: [payload.mediaUrl, ...(payload.mediaUrls ?? [])].some(isText),
    replyTo: (params.replyToId ?? payload.replyToId ?? null) !== null,
    thread: (params.threadId ?? null) !== null,
    messageSendingHooks: params.messageSendingHooks !== false,
    payload: params.payloadTransport,
    ...{ silent, batch, reconcileUnknownSend, afterSendSuccess, afterCommit },
  };
  const all = [...Object.entries(needs), ...Object.entries(params.extraCapabilities ?? {})];
  return Object.fromEntries(all.filter(([, needed]) => needed === true));
};
