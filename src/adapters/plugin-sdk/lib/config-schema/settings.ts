/** Zod schemas of the settings that many channels have. */
import { z } from "zod";
import { makeBasicSchemas } from "./basics.js";

export const {
  AllowFromListSchema,
  BlockStreamingCoalesceSchema,
  ChannelDeliveryStreamingConfigSchema,
  ChannelStreamingBlockSchema,
  ContextVisibilityModeSchema,
  DmConfigSchema,
  DmPolicySchema,
  GroupPolicySchema,
  MarkdownConfigSchema,
  replyShape,
  ReplyRuntimeConfigSchemaShape,
  SecretInputSchema,
  TextChunkModeSchema,
  ToolPolicySchema,
} = makeBasicSchemas(z);

export const buildSecretInputSchema = () => SecretInputSchema;

export const buildOptionalSecretInputSchema = () => SecretInputSchema.optional();

export const buildSecretInputArraySchema = () => z.array(SecretInputSchema);
