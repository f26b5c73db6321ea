import type { HookContext, HookEvent, HookResult, PluginHookName } from "../../../../domain/contract/hooks.js";
import { findHost } from "../host.js";

/** The hooks that a channel may have an occasion for. The others are the host's alone to fire. */
const RUNNERS = {
  runMessageReceived: "message_received",
  runMessageSending: "message_sending",
  runMessageSent: "message_sent",
  runReplyPayloadSending: "reply_payload_sending",
  runBeforeDispatch: "before_dispatch",
  runChannelPairingRequested: "channel_pairing_requested",
} as const;

type Run<Name extends PluginHookName> = (
  event: HookEvent<Name>,
  context: HookContext<Name>,
) => Promise<HookResult<Name> | undefined>;

export type HookRunner = { [Method in keyof typeof RUNNERS]: Run<(typeof RUNNERS)[Method]> } & {
  hasHooks(name: PluginHookName): boolean;
};

/** The message hooks of the caller's host, for a channel that sends by itself. Outside a host there is none. */
export const getGlobalHookRunner = (): HookRunner | null => {
  const channels = findHost()?.channels;
  if (!channels) return null;
  const runners = Object.entries(RUNNERS).map(([method, name]) => [
    method,
    (event: never, context: never) => channels.runHook(name, event, context),
  ]);
  return { ...Object.fromEntries(runners), hasHooks: channels.hasHook };
};

export const hasGlobalHooks = (name: PluginHookName): boolean => findHost()?.channels.hasHook(name) ?? false;
