import {
  type DurableInboundReplyDeliveryParams,
  deliverInboundReplyWithMessageSendContext,
} from "../replies/durable.js";
import type { OutboundPayloadPlan } from "./payload-plan.js";

/** For a reply that has been planned already. Its text is sent as it stands. */
export const deliverStructuredInboundReplyWithMessageSendContext = ({
  plan,
  ...params
}: Omit<DurableInboundReplyDeliveryParams, "payload"> & { plan: OutboundPayloadPlan }) =>
  deliverInboundReplyWithMessageSendContext({ ...params, payload: plan.payload } as DurableInboundReplyDeliveryParams);
