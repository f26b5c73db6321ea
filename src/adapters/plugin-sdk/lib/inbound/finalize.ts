/** Puts a channel's account of a message in the one form that the host reads. */

import type { InboundContext } from "../../../../domain/contract/channel-host.js";
import { normalizeOptionalString as textOf } from "../coerce/strings.js";
import { normalizeChatType } from "../routing/session-keys.js";
import { type CommandTurnContext, commandTurnOf } from "./command-turn.js";
import { buildChannelInboundMediaPayload, mediaFactsOf } from "./media-facts.js";
import { supplementalFields } from "./supplemental.js";

export type MsgContext = InboundContext;

export type FinalizedMsgContext = InboundContext & {
  Body: string;
  BodyForAgent: string;
  BodyForCommands: string;
  CommandAuthorized: boolean;
  CommandTurn: CommandTurnContext;
};

export interface FinalizeInboundContextOptions {
  forceBodyForAgent?: boolean;
  forceBodyForCommands?: boolean;
  forceChatType?: boolean;
}

const TEXTS = [
  "Body",
  "RawBody",
  "CommandBody",
  "BodyForAgent",
  "BodyForCommands",
  "Transcript",
  "ThreadStarterBody",
  "ThreadHistoryBody",
  "GroupSystemPrompt",
  "agentText",
  "commandText",
  "rawText",
];

const withUnixLines = (value: unknown): string | undefined =>
  typeof value === "string" ? value.replace(/\r\n?/g, "\n") : undefined;

/** A room's name is followed by its id where that is a number or a WhatsApp group's, which say nothing alone. */
export const resolveConversationLabel = (ctx: InboundContext): string | undefined => {
  const stated = textOf(ctx.ConversationLabel) ?? textOf(ctx.ThreadLabel);
  if (stated) return stated;
  const from = textOf(ctx.From);
  if (normalizeChatType(ctx.ChatType) === "direct") return textOf(ctx.SenderName) ?? from;
  const name = textOf(ctx.GroupChannel) ?? textOf(ctx.GroupSubject) ?? textOf(ctx.GroupSpace) ?? from;
  const id = from?.split(":").findLast(Boolean) ?? "";
  const needsId = /^\d+$|@g\.us/.test(id) && name && !/^[#@]| id:/i.test(name) && !name.includes(id);
  return needsId ? `${name} id:${id}` : name;
};

const WAKES = new Map<unknown, string>([
  ["heartbeat", "heartbeat"],
  ["cron-event", "cron"],
  ["exec-event", "exec"],
]);

/** Older callers name what woke the agent where a channel belongs. */
const moveWakeLabel = (ctx: InboundContext): void => {
  const source = WAKES.get(ctx.Provider);
  if (!source) return;
  ctx.InternalTurnSource ??= source;
  for (const field of ["Provider", "Surface", "OriginatingChannel"]) if (WAKES.has(ctx[field])) delete ctx[field];
};

const foldSupplement = (ctx: InboundContext): void => {
  for (const [field, value] of Object.entries(supplementalFields(ctx.SupplementalContext ?? {}))) {
    if (value !== undefined) ctx[field] ??= value;
  }
  const lines: unknown = ctx.ChannelPromptContext ?? ctx.UntrustedContext;
  if (Array.isArray(lines)) ctx.ChannelPromptContext = lines.map(withUnixLines).filter(Boolean);
  if (ctx.UntrustedStructuredContext) ctx.ChannelStructuredContext ??= ctx.UntrustedStructuredContext;
  for (const field of ["SupplementalContext", "UntrustedContext", "UntrustedStructuredContext"]) delete ctx[field];
};

/** The older names win, since older plugins change them in a context that is already final. */
const settleTexts = (ctx: InboundContext, options: FinalizeInboundContextOptions): void => {
  for (const field of TEXTS) if (ctx[field] !== undefined) ctx[field] = withUnixLines(ctx[field]);
  ctx.Body ??= "";
  const written = ctx.CommandBody ?? ctx.RawBody ?? ctx.Transcript ?? ctx.Body;
  const isForced = options.forceBodyForAgent || options.forceBodyForCommands;
  ctx.rawText = (isForced ? undefined : ctx.rawText) ?? ctx.RawBody ?? ctx.Transcript ?? ctx.Body;
  ctx.agentText = options.forceBodyForAgent ? ctx.Body : (ctx.BodyForAgent ?? ctx.agentText ?? written);
  ctx.commandText = options.forceBodyForCommands ? written : (ctx.BodyForCommands ?? ctx.commandText ?? written);
  if (ctx.CommandInterpretationSuppressed === true) ctx.commandText = "";
  ctx.BodyForAgent = ctx.agentText;
  ctx.BodyForCommands = ctx.commandText;
};

const settleCommand = (ctx: InboundContext): void => {
  const turn = commandTurnOf(ctx, ctx.commandText);
  const isPlain = turn.kind === "normal";
  const mayCommand = ctx.CommandAuthorized === true && ctx.CommandInterpretationSuppressed !== true;
  ctx.CommandAuthorized = isPlain ? mayCommand : turn.authorized;
  ctx.CommandSource = isPlain ? undefined : turn.source;
  ctx.CommandTurn = turn;
};

/** Changes `given` itself, and may be repeated. A sender may give commands only if `CommandAuthorized` is `true`. */
export const finalizeInboundContext = <T extends Record<string, unknown>>(
  given: T,
  options: FinalizeInboundContextOptions = {},
): T & FinalizedMsgContext => {
  const ctx: InboundContext = given;
  moveWakeLabel(ctx);
  foldSupplement(ctx);
  settleTexts(ctx, options);
  settleCommand(ctx);
  ctx.ChatType = normalizeChatType(ctx.ChatType) ?? ctx.ChatType;
  ctx.ConversationLabel = resolveConversationLabel(ctx) ?? ctx.ConversationLabel;
  const media = mediaFactsOf(ctx);
  if (media.length > 0) Object.assign(ctx, { media }, buildChannelInboundMediaPayload(media));
  return ctx as T & FinalizedMsgContext;
};
