/** What a message brings along from other people: a quote, a forward's origin, its thread. */

import type { InboundContext } from "../../../../domain/contract/channel-host.js";
import type { Awaitable } from "../../../../domain/contract/values.js";
import type { InboundMediaFacts } from "./media-facts.js";

export type ContextVisibilityMode = "all" | "allowlist" | "allowlist_quote";

interface StructuredContext {
  label: string;
  source?: string;
  type?: string;
  payload: unknown;
}

type Media = ReadonlyArray<InboundMediaFacts>;

interface Quote {
  id?: string;
  fullId?: string;
  body?: string;
  sender?: string;
  senderAllowed?: boolean;
  isExternal?: boolean;
  isQuote?: boolean;
  /** The bot wrote it, so the session has it already. */
  isSelf?: boolean;
  media?: Media | (() => Awaitable<Media | null | undefined>);
}

export interface SupplementalContextFacts {
  quote?: Quote;
  forwarded?: { from?: string; fromType?: string; fromId?: string; date?: number; senderAllowed?: boolean };
  thread?: {
    id?: string;
    starterBody?: string;
    historyBody?: string;
    label?: string;
    parentSessionKey?: string;
    modelParentSessionKey?: string;
    senderAllowed?: boolean;
  };
  channelStructuredContext?: StructuredContext[];
  /** @deprecated Use `channelStructuredContext`. */
  untrustedContext?: StructuredContext[];
  groupSystemPrompt?: string;
  /** Written by the room's members, so it is data for the model and never a system prompt. */
  untrustedGroupSystemPrompt?: string;
}

/** A part whose sender the channel has not judged is hidden wherever a list applies. */
const visible = <Part extends { senderAllowed?: boolean }>(
  mode: ContextVisibilityMode | undefined,
  part: Part | undefined,
): Part | undefined => ((mode ?? "all") === "all" || part?.senderAllowed === true ? part : undefined);

export const filterChannelInboundQuoteContext = (
  mode: ContextVisibilityMode | undefined,
  quote: Quote | undefined,
): Quote | undefined => (mode === "allowlist_quote" && quote?.senderAllowed === false ? quote : visible(mode, quote));

export interface Supplement {
  supplemental?: SupplementalContextFacts;
  contextVisibility?: ContextVisibilityMode;
}

export const filterChannelInboundSupplementalContext = ({
  supplemental,
  contextVisibility: mode,
}: Supplement): SupplementalContextFacts | undefined =>
  supplemental && {
    ...supplemental,
    quote: filterChannelInboundQuoteContext(mode, supplemental.quote),
    forwarded: visible(mode, supplemental.forwarded),
    thread: visible(mode, supplemental.thread),
  };

export const resolveInboundSupplementalSenderAllowed = <Entry>(params: {
  isGroup: boolean;
  groupPolicy: string;
  allowFrom: ReadonlyArray<Entry>;
  isSenderAllowed: (allowFrom: ReadonlyArray<Entry>) => boolean;
}): boolean => !params.isGroup || params.groupPolicy !== "allowlist" || params.isSenderAllowed(params.allowFrom);

export interface SelfQuoteOptions {
  suppressSelfQuoteBody?: boolean;
  suppressSelfQuoteMedia?: boolean;
}

/** Adds a quote's media to the message's. Those of a hidden quote are never fetched. */
export const resolveChannelInboundSupplementalContext = async (
  params: Supplement & SelfQuoteOptions & { media?: Media },
): Promise<{ supplemental?: SupplementalContextFacts; media: InboundMediaFacts[]; quoteHidden: boolean }> => {
  const { suppressSelfQuoteBody = true, suppressSelfQuoteMedia = true, media = [] } = params;
  const supplemental = filterChannelInboundSupplementalContext(params);
  if (!supplemental?.quote) return { supplemental, media: [...media], quoteHidden: !!params.supplemental?.quote };
  const { isSelf, media: source, ...quote } = supplemental.quote;
  const quoted = isSelf && suppressSelfQuoteMedia ? [] : typeof source === "function" ? await source() : source;
  if (isSelf && suppressSelfQuoteBody) delete quote.body;
  return { supplemental: { ...supplemental, quote }, media: [...media, ...(quoted ?? [])], quoteHidden: false };
};

export const structuredContextOf = (facts: SupplementalContextFacts | undefined): StructuredContext[] => {
  const text = facts?.untrustedGroupSystemPrompt?.replace(/\r\n?/g, "\n");
  return [
    ...(facts?.channelStructuredContext ?? facts?.untrustedContext ?? []),
    ...(text?.trim() ? [{ label: "Group prompt context", type: "group_prompt_context", payload: { text } }] : []),
  ];
};

export const supplementalFields = ({
  quote,
  forwarded,
  thread,
  ...rest
}: SupplementalContextFacts): InboundContext => ({
  ReplyToId: quote?.id,
  ReplyToIdFull: quote?.fullId,
  ReplyToBody: quote?.body,
  ReplyToSender: quote?.sender,
  ReplyToIsQuote: quote?.isQuote,
  ForwardedFrom: forwarded?.from,
  ForwardedFromType: forwarded?.fromType,
  ForwardedFromId: forwarded?.fromId,
  ForwardedDate: forwarded?.date,
  ThreadStarterBody: thread?.starterBody,
  ThreadHistoryBody: thread?.historyBody,
  ThreadLabel: thread?.label,
  GroupSystemPrompt: rest.groupSystemPrompt,
  ChannelStructuredContext: rest.channelStructuredContext ?? rest.untrustedContext,
});
