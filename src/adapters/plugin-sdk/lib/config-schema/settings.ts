/** Zod schemas of the settings that many channels have. */
import { z } from "zod";
import { PROVIDER_NAME, SECRET_IDS } from "../../../../domain/config/secret-ref.js";
import { recordOf } from "./record.js";

const positive = z.int().positive().optional();
const count = z.int().nonnegative().optional();
const names = z.array(z.string()).optional();

const ref = <Source extends string>(source: Source, id: z.ZodString) =>
  z.strictObject({
    source: z.literal(source),
    provider: z.string().regex(PROVIDER_NAME, "must be a small letter, then up to 63 small letters, digits, _ and -"),
    id,
  });
// These patterns stay out of the JSON Schema, since not every reader of one has look-ahead.
const spelt = (pattern: RegExp, message: string) => z.string().refine((id) => pattern.test(id), message);

const SecretRefSchema = z.discriminatedUnion("source", [
  ref("env", z.string().regex(SECRET_IDS.env, "must be a variable's name, in capitals")),
  ref("file", spelt(SECRET_IDS.file, 'must be a JSON pointer such as "/service/key", or "value"')),
  ref("exec", spelt(SECRET_IDS.exec, 'must be up to 256 letters, digits and ._:/#-, with no "." or ".." segment')),
]);

export const SecretInputSchema = z.union([z.string(), SecretRefSchema]);

export const buildSecretInputSchema = () => SecretInputSchema;

export const buildOptionalSecretInputSchema = () => SecretInputSchema.optional();

export const buildSecretInputArraySchema = () => z.array(SecretInputSchema);

export const AllowFromListSchema = z.array(z.union([z.string(), z.number()])).optional();
export const DmPolicySchema = z.enum(["pairing", "allowlist", "open", "disabled"]);
export const GroupPolicySchema = z.enum(["open", "disabled", "allowlist"]);
export const MarkdownTableModeSchema = z.enum(["off", "bullets", "code", "block"]);
export const MarkdownConfigSchema = z.strictObject({ tables: MarkdownTableModeSchema.optional() }).optional();
export const ContextVisibilityModeSchema = z.enum(["all", "allowlist", "allowlist_quote"]);
export const TextChunkModeSchema = z.enum(["length", "newline"]);
export const DmConfigSchema = z.strictObject({ historyLimit: count });
export const BlockStreamingCoalesceSchema = z.strictObject({ minChars: positive, maxChars: positive, idleMs: count });

export const ChannelStreamingBlockSchema = z.strictObject({
  enabled: z.boolean().optional(),
  coalesce: BlockStreamingCoalesceSchema.optional(),
});

export const ChannelDeliveryStreamingConfigSchema = z.strictObject({
  chunkMode: TextChunkModeSchema.optional(),
  block: ChannelStreamingBlockSchema.optional(),
});

export const replyShape = {
  historyLimit: count,
  dmHistoryLimit: count,
  contextVisibility: ContextVisibilityModeSchema.optional(),
  dms: recordOf(DmConfigSchema.optional()).optional(),
  textChunkLimit: positive,
  streaming: ChannelDeliveryStreamingConfigSchema.optional(),
  responsePrefix: z.string().optional(),
  mediaMaxMb: z.number().positive().optional(),
};

export const ReplyRuntimeConfigSchemaShape = {
  ...replyShape,
  // The flat spellings of `streaming`, which plugins of 2026.7 and before document and read.
  chunkMode: TextChunkModeSchema.optional(),
  blockStreaming: z.boolean().optional(),
  blockStreamingCoalesce: BlockStreamingCoalesceSchema.optional(),
};

export const ToolPolicySchema = z
  .strictObject({ allow: names, alsoAllow: names, deny: names })
  .refine(({ allow, alsoAllow }) => !allow?.length || !alsoAllow?.length, "has both allow and alsoAllow: keep one")
  .optional();
