export type { ChannelOutboundAdapter, OutboundDeliveryResult } from "../../domain/contract/channels.js";
export * from "./lib/outbound/send-results.js";
