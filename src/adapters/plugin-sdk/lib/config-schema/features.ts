/** Zod schemas of the settings that only channels with a certain feature have. */
import { z } from "zod";
import { recordOf } from "./record.js";
import { AllowFromListSchema, ChannelDeliveryStreamingConfigSchema, SecretInputSchema } from "./settings.js";

const flag = z.boolean().optional();
const text = z.string().optional();
const texts = z.array(z.string()).optional();
const positive = z.int().positive().optional();
const flagOrAuto = z.union([z.boolean(), z.literal("auto")]).optional();
const commandText = z.enum(["raw", "status"]).optional();

export const ChannelDangerouslyAllowNameMatchingSchema = flag;
export const ChannelSendReadReceiptsSchema = flag;
export const MSTeamsReplyStyleSchema = z.enum(["thread", "top-level"]);
export const ReplyToModeSchema = z.enum(["off", "first", "all", "batched"]);
export const UnifiedStreamingModeSchema = z.enum(["off", "partial", "block", "progress"]);
export const ProviderCommandsSchema = z.strictObject({ native: flagOrAuto, nativeSkills: flagOrAuto }).optional();

export const MentionPatternsPolicySchema = z.strictObject({
  mode: z.enum(["allow", "deny"]).optional(),
  allowIn: texts,
  denyIn: texts,
});

export const ChannelImplicitMentionsSchema = z.strictObject({
  replyToBot: flag,
  quotedBot: flag,
  threadParticipation: flag,
});

export const ChannelBotLoopProtectionSchema = z.strictObject({
  enabled: flag,
  maxEventsPerWindow: positive,
  windowSeconds: positive,
  cooldownSeconds: positive,
});

export const BlockStreamingChunkSchema = z.strictObject({
  minChars: positive,
  maxChars: positive,
  breakPreference: z.enum(["paragraph", "newline", "sentence"]).optional(),
});

export const ChannelStreamingPreviewSchema = z.strictObject({
  chunk: BlockStreamingChunkSchema.optional(),
  toolProgress: flag,
  commandText,
});

export const ChannelStreamingProgressSchema = z.strictObject({
  label: z.union([z.string(), z.literal(false)]).optional(),
  labels: texts,
  maxLines: positive,
  maxLineChars: positive,
  toolProgress: flag,
  commandText,
  commentary: flag,
  narration: flag,
});

export const ChannelPreviewStreamingConfigSchema = ChannelDeliveryStreamingConfigSchema.extend({
  mode: UnifiedStreamingModeSchema.optional(),
  preview: ChannelStreamingPreviewSchema.optional(),
  progress: ChannelStreamingProgressSchema.optional(),
});

const isExecutable = (given: string): boolean => {
  const token = given.trim();
  if (/[\0\r\n;&|`$<>"']/.test(token)) return false;
  return /^[.~]|[/\\]/.test(token) || /^[\w+][\w.+-]*$/.test(token);
};

/** A program's name or path, with nothing in it that a shell would act on. */
export const ExecutableTokenSchema = z
  .string()
  .refine(isExecutable, "must be a program's name or path, with no arguments");

export const TtsAutoSchema = z.enum(["off", "always", "inbound", "tagged"]);
export const TtsModeSchema = z.enum(["final", "all"]);
export const TtsProviderSchema = z.string().min(1);

const speechProviders = recordOf(
  z
    .object({ apiKey: SecretInputSchema.optional() })
    .catchall(z.union([z.string(), z.number(), z.boolean(), z.null(), z.array(z.unknown()), recordOf(z.unknown())])),
).optional();

const persona = z.strictObject({
  label: text,
  description: text,
  provider: TtsProviderSchema.optional(),
  fallbackPolicy: z.enum(["preserve-persona", "provider-defaults", "fail"]).optional(),
  providers: speechProviders,
});

export const TtsConfigSchema = z
  .strictObject({
    auto: TtsAutoSchema.optional(),
    enabled: flag,
    mode: TtsModeSchema.optional(),
    provider: TtsProviderSchema.optional(),
    persona: text,
    personas: recordOf(persona).optional(),
    summaryModel: text,
    modelOverrides: z
      .strictObject({
        enabled: flag,
        allowText: flag,
        allowProvider: flag,
        allowVoice: flag,
        allowModelId: flag,
        allowVoiceSettings: flag,
        allowNormalization: flag,
        allowSeed: flag,
      })
      .optional(),
    providers: speechProviders,
    maxTextLength: z.int().min(1).optional(),
    timeoutMs: z.int().min(1000).max(120_000).optional(),
  })
  .optional();

export const buildChannelAllowBotsSchema = (options?: { allowMentions?: boolean }) =>
  options?.allowMentions ? z.union([z.boolean(), z.literal("mentions")]).optional() : flag;

export const buildChannelExecApprovalsSchema = <Extra extends z.ZodRawShape = Record<never, never>>(
  approver: z.ZodType,
  extra?: Extra,
) =>
  z
    .strictObject({
      enabled: flagOrAuto,
      approvers: z.array(approver).optional(),
      agentFilter: texts,
      sessionFilter: texts,
      target: z.enum(["dm", "channel", "both"]).optional(),
      ...(extra as Extra),
    })
    .optional();

type Choices = readonly [string, ...string[]];

/** Each setting is there only if its option is given. */
export const buildChannelReactionShape = (options: {
  notificationModes?: Choices;
  reactionLevels?: Choices;
  reactionAllowlist?: boolean;
  ackReaction?: z.ZodType;
}): z.ZodRawShape => ({
  ...(options.notificationModes && { reactionNotifications: z.enum(options.notificationModes).optional() }),
  ...(options.reactionAllowlist && { reactionAllowlist: AllowFromListSchema }),
  ...(options.reactionLevels && { reactionLevel: z.enum(options.reactionLevels).optional() }),
  ...(options.ackReaction && { ackReaction: options.ackReaction }),
});
