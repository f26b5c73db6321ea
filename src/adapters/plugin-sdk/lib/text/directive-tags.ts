/** Hides `[[reply_to…]]` and `[[audio_as_voice]]` without acting on them. */

import { isRecord } from "../../../../domain/data.js";
import { replaceOutsideCode } from "../../../../domain/messaging/code-regions.js";
import { DIRECTIVE_TAG } from "../../../../domain/messaging/directives.js";

type Stripped = { text: string; changed: boolean };

export const stripInlineDirectiveTagsForDisplay = (text: string): Stripped => {
  const rest = text && replaceOutsideCode(text, DIRECTIVE_TAG, () => "");
  return { text: rest, changed: rest !== text };
};

/** One space takes the place of a tag and of the white space around it. */
export const stripInlineDirectiveTagsForDelivery = (
  text: string,
  options?: { preserveTrailingWhitespace?: boolean },
): Stripped => {
  const parts: string[] = [];
  let from = 0;
  replaceOutsideCode(text ?? "", DIRECTIVE_TAG, ({ index, 0: tag }) => {
    parts.push(text.slice(from, index).trim());
    from = index + tag.length;
    return "";
  });
  if (parts.length === 0) return { text, changed: false };
  const last = options?.preserveTrailingWhitespace ? text.slice(from).trimStart() : text.slice(from).trim();
  return { text: [...parts, last].filter(Boolean).join(" "), changed: true };
};

/** Gives the same message back if it has no tag. */
export const stripInlineDirectiveTagsFromMessageForDisplay = <Message extends { content?: unknown }>(
  message: Message | undefined,
): Message | undefined => {
  const parts = message?.content;
  if (!message || !Array.isArray(parts)) return message;
  const content = parts.map((part: unknown) => {
    if (!isRecord(part) || part.type !== "text" || typeof part.text !== "string") return part;
    const { text, changed } = stripInlineDirectiveTagsForDisplay(part.text);
    return changed ? { ...part, text } : part;
  });
  return content.some((part, index) => part !== parts[index]) ? { ...message, content } : message;
};
