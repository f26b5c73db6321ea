/** The types that `core` and the root import have beyond those of `plugin-entry`. */
import type { ChannelConfigSchema } from "../../../../domain/contract/channels.js";
import type { HookContext, HookEvent, HookResult } from "../../../../domain/contract/hooks.js";
import type { PluginRuntime } from "../../../../domain/contract/runtime.js";
import type { Result } from "./signatures.js";

export type { GatewayRequestHandlerOptions } from "../../../../domain/contract/gateway.js";
export type {
  MemoryCapability as MemoryPluginCapability,
  MemoryPublicArtifact as MemoryPluginPublicArtifact,
  MemoryPublicArtifactsProvider as MemoryPluginPublicArtifactsProvider,
} from "../../../../domain/contract/memory.js";
export type { ReplyPayload } from "../../../../domain/contract/values.js";
export type * from "./channel.js";
export type { PluginRuntime };

export type ChannelConfigUiHint = NonNullable<ChannelConfigSchema["uiHints"]>[string];
export type RuntimeLogger = Result<PluginRuntime["logging"]["getChildLogger"]>;

export type PluginHookReplyDispatchContext = HookContext<"reply_dispatch">;
export type PluginHookReplyDispatchEvent = HookEvent<"reply_dispatch">;
export type PluginHookReplyDispatchResult = HookResult<"reply_dispatch">;
export type PluginHookReplyPayloadSendingContext = HookContext<"reply_payload_sending">;
export type PluginHookReplyPayloadSendingEvent = HookEvent<"reply_payload_sending">;
export type PluginHookReplyPayloadSendingResult = HookResult<"reply_payload_sending">;
