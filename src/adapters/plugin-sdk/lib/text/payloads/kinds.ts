/** Tells an answer from what goes along with it: reasoning, notices, and its spoken form. */

import { getIn, isText } from "../../../../../domain/data.js";
import { hasOutboundMedia, type ReplyPayload, type ReplyPayloadTtsSupplement } from "./content.js";

export type ReasoningReplyPayload = Pick<ReplyPayload, "text" | "isReasoning" | "isCommentary">;

export const isReasoningReplyPayload = ({ isReasoning, text }: ReasoningReplyPayload): boolean =>
  isReasoning === true || /^[\s>]*(?:reasoning:|thinking\.{0,3}[\s>]*_)/i.test(text ?? "");

export const FAST_MODE_AUTO_PROGRESS_KIND = "fast-mode-auto";

export const isFastModeAutoProgressPayload = (payload: Pick<ReplyPayload, "channelData">): boolean =>
  payload.channelData?.openclawProgressKind === FAST_MODE_AUTO_PROGRESS_KIND;

const supplementOf = (spokenText: string, isDelivered?: boolean): ReplyPayloadTtsSupplement => ({
  spokenText,
  ...(isDelivered === true && { visibleTextAlreadyDelivered: true }),
});

export const getReplyPayloadTtsSupplement = (payload: ReplyPayload): ReplyPayloadTtsSupplement | undefined => {
  const { spokenText, visibleTextAlreadyDelivered } = payload.ttsSupplement ?? {};
  return isText(spokenText) && hasOutboundMedia(payload)
    ? supplementOf(spokenText, visibleTextAlreadyDelivered)
    : undefined;
};

export const isReplyPayloadTtsSupplement = (payload: ReplyPayload): boolean =>
  getReplyPayloadTtsSupplement(payload) !== undefined;

export const markReplyPayloadAsTtsSupplement = <T extends ReplyPayload>(
  payload: T,
  spokenText: string = payload.spokenText ?? payload.text ?? "",
  options?: { visibleTextAlreadyDelivered?: boolean },
): T =>
  isText(spokenText)
    ? { ...payload, spokenText, ttsSupplement: supplementOf(spokenText, options?.visibleTextAlreadyDelivered) }
    : payload;

/** The audio alone, for when the words have been shown already. */
export const buildTtsSupplementMediaPayload = (payload: ReplyPayload): ReplyPayload => {
  const ttsSupplement = getReplyPayloadTtsSupplement(payload);
  const { text: _text, presentation: _presentation, interactive: _interactive, btw: _btw, ...media } = payload;
  return ttsSupplement ? { ...media, spokenText: ttsSupplement.spokenText, ttsSupplement } : payload;
};

const ASIDES = ["isReasoning", "isCommentary", "isStatusNotice", "isCompactionNotice", "isFallbackNotice"] as const;

export const isReplyPayloadTerminalContent = (payload: ReplyPayload): boolean =>
  !ASIDES.some((flag) => payload[flag] === true) &&
  (!isReplyPayloadTtsSupplement(payload) ||
    (isText(payload.text) && !payload.ttsSupplement?.visibleTextAlreadyDelivered));

export type AskUserQuestionOptionIndices = ReadonlyMap<string, ReadonlyMap<string, number>>;

const optionKey = (value: string): string => value.trim().toLowerCase();

/** The order of a question's two to four distinct choices, for channels whose buttons can carry only a number. */
export const resolveAskUserQuestionOptionIndices = (
  payload: Pick<ReplyPayload, "channelData">,
): AskUserQuestionOptionIndices | undefined => {
  const [id, values] = ["questionId", "optionValues"].map((key) => getIn(payload.channelData, ["askUser", key]));
  if (!isText(id) || !Array.isArray(values) || values.length < 2 || values.length > 4 || !values.every(isText)) {
    return undefined;
  }
  const indices = new Map(values.map((value, index) => [optionKey(value), index]));
  return indices.size === values.length ? new Map([[id, indices]]) : undefined;
};

export const resolveAskUserQuestionOptionIndex = (params: {
  questionOptionIndices?: AskUserQuestionOptionIndices;
  questionId: string;
  optionValue: string;
}): number | undefined => params.questionOptionIndices?.get(params.questionId)?.get(optionKey(params.optionValue));

/** Chela's agent hears of a tool's failure itself, and no warning of it goes to the chat. */
export const isReplyPayloadNonTerminalToolErrorWarning = (_payload: object): boolean => false;
