/** The words with which a model says that it has nothing to say. */

import { fromJson, isRecord } from "../data.js";

export const SILENT_REPLY_TOKEN = "NO_REPLY";
export const HEARTBEAT_TOKEN = "HEARTBEAT_OK";
export const DEFAULT_HEARTBEAT_ACK_MAX_CHARS = 300;

const trimWhere = (text: string, edge: RegExp): string => {
  let [start, end] = [0, text.length];
  while (start < end && edge.test(text.charAt(start))) start++;
  while (end > start && edge.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
};

/** The token alone, once or more, in any case, and perhaps within punctuation. */
export const isSilentReplyText = (text: string | undefined, token: string = SILENT_REPLY_TOKEN): boolean => {
  const isToken = (word: string): boolean => word.toLowerCase() === token.toLowerCase();
  const isOnlyTokens = (words: string): boolean => isToken(words) || words.trim().split(/\s+/).every(isToken);
  return !!text && (isOnlyTokens(text) || isOnlyTokens(trimWhere(text.trim(), /\p{P}/u)));
};

const THOUGHT = /^<(think|thinking|thought)>/i;

/** Also the token as a JSON action, or after nothing but the model's reasoning. */
export const isSilentReplyPayloadText = (text: string | undefined, token: string = SILENT_REPLY_TOKEN): boolean => {
  const whole = text?.trim() ?? "";
  const envelope = whole.startsWith("{") ? fromJson(whole) : undefined;
  if (isRecord(envelope)) {
    return (
      Object.keys(envelope).length === 1 && typeof envelope.action === "string" && envelope.action.trim() === token
    );
  }
  const closer = THOUGHT.exec(whole)?.[0].replace("<", "</");
  const end = closer ? whole.indexOf(closer) : -1;
  return isSilentReplyText(closer && end >= 0 ? whole.slice(end + closer.length) : whole, token);
};

/** The text without the token at either end, or nothing if it is at neither. Closing punctuation stays. */
const withoutHeartbeat = (text: string): string | undefined => {
  const { length } = HEARTBEAT_TOKEN;
  let [rest, ending] = [text, ""];
  while (rest.startsWith(HEARTBEAT_TOKEN)) rest = rest.slice(length).trimStart();
  for (;;) {
    const found = /HEARTBEAT_OK(\W{0,4})$/.exec(rest.slice(-length - 4));
    if (!found || found[0].length + ending.length > length + 4) break;
    rest = rest.slice(0, -found[0].length).trimEnd();
    ending = rest && (found[1] + ending).trimStart();
  }
  return rest === text ? undefined : (rest + ending).replace(/\s+/g, " ").trim();
};

/** In `heartbeat` mode a short remark beside the token is no reason to notify anyone. */
export const stripHeartbeatToken = (
  raw?: string,
  options?: { readonly mode?: "heartbeat" | "message"; readonly maxAckChars?: number },
): { shouldSkip: boolean; text: string; didStrip: boolean } => {
  const text = raw?.trim() ?? "";
  const unmarked = (): string => trimWhere(text.replace(/<[^<>]*>|&nbsp;/gi, " ").trim(), /[*`~_]/);
  // The token in emphasis leaves only its marks behind, which are no message.
  const plain = withoutHeartbeat(text);
  const rest = plain && trimWhere(plain, /[*`~_]/) ? plain : (withoutHeartbeat(unmarked()) ?? plain);
  if (rest === undefined) return { shouldSkip: text === "", text, didStrip: false };
  const most = options?.mode === "heartbeat" ? (options.maxAckChars ?? DEFAULT_HEARTBEAT_ACK_MAX_CHARS) : 0;
  const shouldSkip = rest === "" || rest.length <= most;
  return { shouldSkip, text: shouldSkip ? "" : rest, didStrip: true };
};
