import { buildChannelInboundEventContext } from "../inbound/build-context.js";
import { createInboundDebouncer, resolveInboundDebounceMs } from "../inbound/debounce.js";
import { formatAgentEnvelope, formatInboundEnvelope, resolveEnvelopeFormatOptions } from "../inbound/envelope.js";
import { finalizeInboundContext } from "../inbound/finalize.js";
import { runChannelInboundEvent } from "../inbound/run.js";
import {
  readSessionUpdatedAt,
  recordInboundSession,
  recordSessionMetaFromInbound,
  resolveStorePath,
  updateLastRoute,
} from "../inbound/sessions.js";
import { dispatchChannelInboundReply, dispatchChannelInboundTurn, runPreparedInboundReply } from "../inbound/turn.js";
import { dispatchReplyWithBufferedBlockDispatcher } from "../replies/dispatch.js";
import {
  createReplyDispatcher,
  createReplyDispatcherWithTyping,
  settleReplyDispatcher,
  withReplyDispatcher,
} from "../replies/dispatcher.js";
import { dispatchReplyFromConfig } from "../replies/handover.js";
import { resolveEffectiveMessagesConfig, resolveHumanDelayConfig } from "../replies/settings.js";
import { resolveAgentRoute } from "../routing/route.js";
import { buildAgentSessionKey } from "../routing/session-keys.js";
import { ingress } from "./access.js";

export const reply = {
  createReplyDispatcher,
  createReplyDispatcherWithTyping,
  dispatchReplyFromConfig,
  dispatchReplyWithBufferedBlockDispatcher,
  finalizeInboundContext,
  formatAgentEnvelope,
  formatInboundEnvelope,
  resolveEffectiveMessagesConfig,
  resolveEnvelopeFormatOptions,
  resolveHumanDelayConfig,
  settleReplyDispatcher,
  withReplyDispatcher,
};

export const routing = { buildAgentSessionKey, resolveAgentRoute };

export const session = {
  readSessionUpdatedAt,
  recordInboundSession,
  recordSessionMetaFromInbound,
  resolveStorePath,
  updateLastRoute,
};

export const debounce = { createInboundDebouncer, resolveInboundDebounceMs };

export const inbound = {
  ingress,
  buildContext: buildChannelInboundEventContext,
  run: runChannelInboundEvent,
  dispatch: dispatchChannelInboundTurn,
  dispatchReply: dispatchChannelInboundReply,
  runPreparedReply: runPreparedInboundReply,
  // The names under `channel.turn`, which is this object.
  runAssembled: dispatchChannelInboundReply,
  dispatchAssembled: dispatchChannelInboundReply,
  runPrepared: runPreparedInboundReply,
};
