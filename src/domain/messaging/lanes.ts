import type { ChannelIngressQueueRecord, LaneRules } from "../contract/ingress-queue.js";

/** An event stays in the lane that it was stored with, unless the channel agrees to move it. */
export const laneOf = <Payload, Metadata>(
  record: ChannelIngressQueueRecord<Payload, Metadata>,
  rules: LaneRules<Payload, Metadata>,
): string | undefined => {
  const stored = record.laneKey;
  if (stored === undefined) return rules.deriveLaneKey?.(record);
  const derived = rules.reconcileStoredLaneKey && rules.deriveLaneKey?.(record);
  return derived && derived !== stored && rules.reconcileStoredLaneKey?.(record, stored, derived) ? derived : stored;
};
