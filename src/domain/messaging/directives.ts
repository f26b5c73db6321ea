/** What a model's answer says about its own delivery: `MEDIA:` lines and `[[…]]` tags. In code they are only text. */

import { codeBlocksIn, regionAt, replaceOutsideCode } from "./code-regions.js";
import { isSpace } from "./cuts.js";
import { isSilentReplyPayloadText } from "./tokens.js";

export const DIRECTIVE_TAG = /\[\[\s*(?:(audio_as_voice)\s*|(reply_to_current)\s*|reply_to\s*:([^[\]\n]+))\]\]/gi;
const MAX_ID_LENGTH = 256;

export interface InlineDirectives {
  text: string;
  audioAsVoice: boolean;
  replyToId?: string | undefined;
  replyToExplicitId?: string | undefined;
  replyToCurrent: boolean;
  hasAudioTag: boolean;
  hasReplyTag: boolean;
}

export const sanitizeReplyDirectiveId = (raw?: string): string | undefined =>
  [...(raw ?? "").replace(/[\p{Cc}[\]]/gu, "").trim()].slice(0, MAX_ID_LENGTH).join("") || undefined;

/** Closes the holes that tags leave. Indentation and code blocks stay as they are. */
const tidy = (text: string): string => {
  const blocks = codeBlocksIn(text);
  return text
    .replace(/[ \t]+|(?:\r?\n)+/g, (run, at: number) => {
      if (regionAt(blocks, at)) return run;
      if (run.endsWith("\n")) return at === 0 ? "" : run.replaceAll("\r", "").slice(0, 2);
      if (isSpace(text[at + run.length])) return "";
      if (at === 0) return run.length === 1 ? "" : run;
      return text[at - 1] === "\n" || run.length === 1 ? run : " ";
    })
    .replace(/^\n+/, "")
    .trimEnd();
};

export const parseInlineDirectives = (
  text = "",
  options: {
    readonly currentMessageId?: string | undefined;
    readonly stripAudioTag?: boolean;
    readonly stripReplyTags?: boolean;
  } = {},
): InlineDirectives => {
  const found = { audioAsVoice: false, replyToCurrent: false, hasAudioTag: false, hasReplyTag: false };
  if (!text) return { text: "", ...found };
  let replyToExplicitId: string | undefined;
  const stripped = replaceOutsideCode(text, DIRECTIVE_TAG, ({ 0: tag, 1: voice, 2: current, 3: id, index }) => {
    if (voice) found.audioAsVoice = found.hasAudioTag = true;
    else found.hasReplyTag = true;
    if (current) found.replyToCurrent = true;
    replyToExplicitId = sanitizeReplyDirectiveId(id) ?? replyToExplicitId;
    if ((voice ? options.stripAudioTag : options.stripReplyTags) === false) return tag;
    return text[index - 1]?.trim() && text[index + tag.length]?.trim() ? " " : "";
  });
  const replyToId = replyToExplicitId ?? ((found.replyToCurrent && options.currentMessageId?.trim()) || undefined);
  return { ...found, text: stripped === text ? text : tidy(stripped), replyToId, replyToExplicitId };
};

const MEDIA_LINE = /^ {0,3}MEDIA:(.*)(?:\r?\n)?/gm;
const MAX_REFERENCE_LENGTH = 4096;

/** An `https:` URL or a path. Whether it may be fetched or read is for whoever loads it to decide. */
const isReference = (value: string): boolean => {
  if (value.length > MAX_REFERENCE_LENGTH) return false;
  if (/^[a-z][a-z\d+.-]+:/i.test(value)) return /^(?:https|media):\/\/\S+$/i.test(value);
  if (value.split(/[\\/]/).includes("..")) return false;
  return /^(?:[/\\]|\.\/|~\/|[a-z]:[\\/])|\.[a-z\d]{1,10}$/i.test(value) || /^[^\s/]+\/\S+$/.test(value);
};

const unquoted = (value: string): string =>
  (/^(["'`])(.*)\1$/.exec(value)?.[2] ?? value.replace(/[,;]$/, "")).replace(/^file:\/\/(?=\/)/i, "");

/** Several references if each word starts like one, else one, which may have spaces in it. */
const referencesIn = (value: string): string[] => {
  const words = value.split(/\s+/).map(unquoted);
  const several = words.every((word) => /^(?:https:|[.~]?\/)/i.test(word) && isReference(word));
  return several ? words : [unquoted(value)].filter(isReference);
};

interface ReplyDirectives {
  text: string;
  mediaUrls?: string[];
  replyToId?: string;
  replyToCurrent?: boolean;
  replyToTag?: boolean;
  audioAsVoice?: boolean;
  /** The text was the silent token, and is now empty. There may still be media. */
  isSilent: boolean;
}

/** A `MEDIA:` line that names nothing usable stays in the text. */
export const parseReplyDirectives = (
  raw: string,
  options: { readonly currentMessageId?: string | undefined; readonly silentToken?: string } = {},
): ReplyDirectives => {
  const tags = parseInlineDirectives(raw, options);
  const media = new Set<string>();
  const rest = replaceOutsideCode(tags.text, MEDIA_LINE, ([line, value = ""]) => {
    const references = referencesIn(value.trim());
    for (const reference of references) media.add(reference);
    return references.length > 0 ? "" : line;
  });
  const isSilent = isSilentReplyPayloadText(rest, options.silentToken);
  return {
    text: isSilent ? "" : media.size > 0 ? tidy(rest) : rest,
    ...(media.size > 0 && { mediaUrls: [...media] }),
    ...(tags.replyToId && { replyToId: tags.replyToId }),
    ...(tags.replyToCurrent && { replyToCurrent: true }),
    ...(tags.hasReplyTag && { replyToTag: true }),
    ...(tags.audioAsVoice && { audioAsVoice: true }),
    isSilent,
  };
};
