export * from "./channel-config-primitives.js";
export * from "./lib/config-schema/channel.js";
export { refineChannelDmPolicy } from "./lib/config-schema/dm-rules.js";
export * from "./lib/config-schema/features.js";
export { buildChannelAccountSchemaParts } from "./lib/config-schema/sections.js";
export {
  ChannelDeliveryStreamingConfigSchema,
  ChannelStreamingBlockSchema,
  ContextVisibilityModeSchema,
  TextChunkModeSchema,
  ToolPolicySchema,
} from "./lib/config-schema/settings.js";
