/** Builds the zod schema of a channel's section, its accounts and its groups, around the plugin's own parts. */
import { z } from "zod";
import { definedFields } from "../../../../domain/data.js";
import { omitKeys } from "../accounts/section.js";
import { MentionPatternsPolicySchema, ReplyToModeSchema } from "./features.js";
import { recordOf } from "./record.js";
import {
  AllowFromListSchema,
  DmPolicySchema,
  GroupPolicySchema,
  MarkdownConfigSchema,
  replyShape,
  ToolPolicySchema,
} from "./settings.js";

const flag = z.boolean().optional();
const text = z.string().optional();
const texts = z.array(z.string()).optional();

const groupShape = {
  requireMention: flag,
  tools: ToolPolicySchema,
  toolsBySender: recordOf(ToolPolicySchema).optional(),
  skills: texts,
  enabled: flag,
  allowFrom: AllowFromListSchema,
  systemPrompt: text,
};

export const ChannelGroupEntrySchema = z.strictObject(groupShape);

export const buildGroupEntrySchema = <
  Extra extends z.ZodRawShape = Record<never, never>,
  const Omitted extends readonly (keyof typeof groupShape)[] = [],
>(
  extra?: Extra,
  options?: { omit?: Omitted },
) =>
  z.strictObject({
    ...(omitKeys<z.ZodType>(groupShape, options?.omit ?? []) as Omit<typeof groupShape, Omitted[number]>),
    ...(extra as Extra),
  });

export const buildNestedDmConfigSchema = (extra?: z.ZodRawShape) =>
  z.object({ enabled: flag, policy: DmPolicySchema.optional(), allowFrom: AllowFromListSchema, ...extra }).optional();

const accountShape = {
  name: text,
  capabilities: texts,
  markdown: MarkdownConfigSchema,
  configWrites: flag,
  enabled: flag,
  dmPolicy: DmPolicySchema.optional(),
  allowFrom: AllowFromListSchema,
  defaultTo: text,
  groupAllowFrom: AllowFromListSchema,
  groupPolicy: GroupPolicySchema.optional(),
  mentionPatterns: MentionPatternsPolicySchema.optional(),
  ...replyShape,
  heartbeatVisibility: z.strictObject({ showOk: flag, showAlerts: flag, useIndicator: flag }).optional(),
  healthMonitor: z.strictObject({ enabled: flag }).optional(),
  replyToMode: ReplyToModeSchema.optional(),
};

/** Checks who may write, which every channel spells alike, and lets all else through. */
export const SharedAccessSchema = z
  .looseObject(accountShape)
  .pick({ enabled: true, dmPolicy: true, allowFrom: true, groupPolicy: true, groupAllowFrom: true });

type AccountShape = typeof accountShape;

type AccountOptions = { [Key in keyof AccountShape]?: z.ZodType } & { omit?: readonly (keyof AccountShape)[] };

type Omitted<Options> = Options extends { omit: readonly (infer Key extends string)[] } ? Key : never;

type ShapeFor<Options> = {
  [Key in Exclude<keyof AccountShape, Omitted<Options>>]: Options extends Record<Key, infer Own>
    ? Own
    : AccountShape[Key];
};

/** Only the root has defaults for the policies: in an account, they would hide what it should inherit. */
export const buildChannelAccountSchemaParts = <const Options extends AccountOptions = Record<never, never>>(
  options?: Options,
) => {
  const { omit = [], ...own }: AccountOptions = options ?? {};
  return {
    accountShape: omitKeys({ ...accountShape, ...definedFields(own) }, omit) as ShapeFor<Options>,
    rootPolicyShape: {
      dmPolicy: DmPolicySchema.optional().default("pairing"),
      groupPolicy: GroupPolicySchema.optional().default("allowlist"),
    },
  };
};

type MultiAccount<Base extends z.ZodObject, Account extends z.ZodType> = z.ZodObject<
  Base["shape"] & { accounts: z.ZodOptional<z.ZodRecord<z.ZodString, Account>>; defaultAccount: typeof text },
  Base["_zod"]["config"]
>;

/** Adds `accounts` and `defaultAccount`. `refine` checks the root and each account alike. */
export const buildMultiAccountChannelSchema = <Base extends z.ZodObject, Account extends z.ZodType = Base>(
  base: Base,
  options: {
    accountSchema?: Account;
    accountsMode?: "record" | "catchall";
    optionalAccount?: boolean;
    refine?: (value: z.output<Base>, ctx: z.RefinementCtx) => void | Promise<void>;
  } = {},
): MultiAccount<Base, Account> => {
  const { refine } = options;
  const refined = (schema: z.ZodType): z.ZodType =>
    refine ? schema.superRefine((value, ctx) => refine(value as z.output<Base>, ctx)) : schema;
  const required = refined(options.accountSchema ?? base);
  const account = options.optionalAccount ? required.optional() : required;
  const accounts = options.accountsMode === "catchall" ? z.object({}).catchall(account) : recordOf(account);
  return refined(base.extend({ accounts: accounts.optional(), defaultAccount: text })) as MultiAccount<Base, Account>;
};

export const buildCatchallMultiAccountChannelSchema = <Account extends z.ZodObject>(account: Account) =>
  buildMultiAccountChannelSchema(account, { accountsMode: "catchall" });
