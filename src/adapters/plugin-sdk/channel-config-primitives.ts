export { buildChannelConfigSchema } from "./lib/config-schema/channel.js";
export { requireAllowlistAllowFrom, requireOpenAllowFrom } from "./lib/config-schema/dm-rules.js";
export {
  buildCatchallMultiAccountChannelSchema,
  buildGroupEntrySchema,
  buildMultiAccountChannelSchema,
  buildNestedDmConfigSchema,
  ChannelGroupEntrySchema,
} from "./lib/config-schema/sections.js";
export {
  AllowFromListSchema,
  BlockStreamingCoalesceSchema,
  DmConfigSchema,
  DmPolicySchema,
  GroupPolicySchema,
  MarkdownConfigSchema,
  ReplyRuntimeConfigSchemaShape,
} from "./lib/config-schema/settings.js";
