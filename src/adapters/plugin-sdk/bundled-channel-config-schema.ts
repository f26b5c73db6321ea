import { buildCatchallMultiAccountChannelSchema, SharedAccessSchema } from "./lib/config-schema/sections.js";

export * from "./channel-config-primitives.js";
export { ContextVisibilityModeSchema, ToolPolicySchema } from "./lib/config-schema/settings.js";

/** A vendor's own keys pass. The host checks a section by its manifest's schema, and never by this one. */
const anyVendor = buildCatchallMultiAccountChannelSchema(SharedAccessSchema);

export {
  anyVendor as DiscordConfigSchema,
  anyVendor as GoogleChatConfigSchema,
  anyVendor as IMessageConfigSchema,
  anyVendor as MSTeamsConfigSchema,
  anyVendor as SignalConfigSchema,
  anyVendor as SlackConfigSchema,
  anyVendor as TelegramConfigSchema,
  anyVendor as WhatsAppConfigSchema,
};
