import type { DeliveryOrigin } from "../contract/hooks.js";

/**
 * Where a session's message goes. What was not asked for comes from the session's last route, but only on the same
 * channel, and its thread only for the same target.
 */
export const destinationOf = (asked: DeliveryOrigin, last: DeliveryOrigin = {}): DeliveryOrigin => {
  const named = asked.channel?.trim().toLowerCase();
  const channel = named && named !== "last" ? named : last.channel;
  const known = channel === last.channel ? last : {};
  const to = asked.to ?? known.to;
  return {
    channel,
    to,
    accountId: asked.accountId ?? known.accountId,
    threadId: asked.threadId ?? (to === known.to ? known.threadId : undefined),
  };
};
