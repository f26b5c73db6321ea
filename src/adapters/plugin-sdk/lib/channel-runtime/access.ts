import { resolveChannelGroupPolicy, resolveChannelGroupRequireMention } from "../../../../domain/messaging/groups.js";
import { resolveChannelMessageIngress } from "../access/ingress/resolve.js";
import { createChannelIngressResolver, resolveStableChannelMessageIngress } from "../access/ingress/resolver.js";
import { implicitMentionKindWhen, resolveInboundMentionDecision } from "../access/mention-gate.js";
import { buildMentionRegexes, matchesMentionPatterns, matchesMentionWithExplicit } from "../access/mention-patterns.js";
import { buildPairingReply } from "../access/pairing.js";
import {
  readAllowFromStore,
  removeChannelAllowFromStoreEntry,
  upsertChannelPairingRequest,
} from "../access/pairing-store.js";
import { shouldHandleTextCommands } from "../commands/catalog.js";
import { isControlCommandMessage, shouldComputeCommandAuthorized } from "../commands/detection.js";
import { resolveCommandAuthorizedFromAuthorizers } from "../commands/gate.js";

export const pairing = {
  buildPairingReply,
  readAllowFromStore,
  removeAllowFromStoreEntry: removeChannelAllowFromStoreEntry,
  upsertPairingRequest: upsertChannelPairingRequest,
};

export const mentions = {
  buildMentionRegexes,
  matchesMentionPatterns,
  matchesMentionWithExplicit,
  implicitMentionKindWhen,
  resolveInboundMentionDecision,
};

export const groups = {
  resolveGroupPolicy: resolveChannelGroupPolicy,
  resolveRequireMention: resolveChannelGroupRequireMention,
};

export const commands = {
  resolveCommandAuthorizedFromAuthorizers,
  isControlCommandMessage,
  shouldComputeCommandAuthorized,
  shouldHandleTextCommands,
};

export const ingress = {
  createResolver: createChannelIngressResolver,
  resolve: resolveChannelMessageIngress,
  resolveStable: resolveStableChannelMessageIngress,
};
