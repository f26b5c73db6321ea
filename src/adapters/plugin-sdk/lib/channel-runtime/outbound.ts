import type { ChannelHost } from "../../../../domain/contract/channel-host.js";
import type { ChannelOutboundAdapter } from "../../../../domain/contract/channels.js";
import type { Open } from "../../../../domain/contract/values.js";
import {
  createAckReactionHandle,
  removeAckReactionAfterReply,
  removeAckReactionHandleAfterReply,
  shouldAckReaction,
} from "../feedback/ack.js";
import { createChannelIngressDrain } from "../ingress-queue/drain.js";
import { requireHost } from "../require-host.js";

export { runtimeContexts } from "../lifecycle/runtime-contexts.js";

export const outbound = {
  loadAdapter: async (id: string): Promise<ChannelOutboundAdapter | undefined> =>
    requireHost("outbound.loadAdapter").channels.find(id)?.outbound,
  /** What `api.runtime.state.openChannelIngressDrain` calls. */
  createIngressDrain: createChannelIngressDrain,
};

export const reactions = {
  createAckReactionHandle,
  shouldAckReaction,
  removeAckReactionAfterReply,
  removeAckReactionHandleAfterReply,
};

export const activity: { record: ChannelHost["recordActivity"]; get: ChannelHost["activity"] } = {
  record: (params) => requireHost("activity.record").channels.recordActivity(params),
  get: (params) => requireHost("activity.get").channels.activity(params),
};

/** Calls the first of `methods` that the channel's `conversationBindings` has. With none, no binding has changed. */
const throughAdapter =
  (...methods: [string, ...string[]]) =>
  ({ channelId, ...params }: Open<{ channelId: string; targetSessionKey: string }>) => {
    const adapter = requireHost(`threadBindings.${methods[0]}`).channels.find(channelId)?.conversationBindings;
    const method = methods.find((name) => adapter?.[name]);
    return method ? adapter[method](params) : [];
  };

export const threadBindings = Object.fromEntries(
  ["setIdleTimeoutBySessionKey", "setMaxAgeBySessionKey"].flatMap((name) => {
    const either = throughAdapter(`${name}Async`, name);
    return [
      [name, throughAdapter(name)],
      [`${name}Async`, async (params: Parameters<typeof either>[0]) => either(params)],
    ];
  }),
);
