/** Tool calls that a model wrote out as text, in the spellings of several model families. */

import { replaceOutsideCode } from "../../../../../domain/messaging/code-regions.js";
import { stripBlocks, tagPattern } from "./blocks.js";

const CALL = tagPattern("tool_calls?|tool_result|function_calls?|function_response|function");
const MINIMAX = tagPattern("minimax:tool_call");
const INVOKE = tagPattern("invoke");
const BRACKETED = /\[(\/)?(TOOL_CALL|TOOL_RESULT)\]/gi;

const JSON_START = /^\s*[[{]/;
const XML_START = /^\s*<(?:function|invoke|parameters?|arguments?|tool_call)\b/i;

const after = ({ input, index, 0: raw }: RegExpExecArray): string =>
  input.slice(index + raw.length, index + raw.length + 200);

const startsLine = ({ input, index }: RegExpExecArray): boolean =>
  /(?:^|\n)[ \t]*$/.test(input.slice(Math.max(0, index - 40), index));

/** A tag counts only if a payload follows it, so that prose about the tags stays. */
export const stripToolCallXmlTags = (
  text: string,
  options: { stripFunctionCallsXmlPayloads?: boolean; stripFunctionResponseAfterPluralToolCalls?: boolean } = {},
): string => {
  const lastResponse = options.stripFunctionResponseAfterPluralToolCalls ? text.lastIndexOf("<function_response") : -1;
  let hasCalled = false;
  const opens = (tag: RegExpExecArray): boolean => {
    const [name, payload] = [tag[2]?.toLowerCase(), after(tag)];
    if (name === "function_response") return hasCalled || startsLine(tag);
    const takesXml =
      name === "tool_call" || startsLine(tag) || options.stripFunctionCallsXmlPayloads || tag.index < lastResponse;
    const isCall = JSON_START.test(payload) || (XML_START.test(payload) && Boolean(takesXml));
    hasCalled ||= isCall;
    return isCall && (name !== "function" || /\sname\s*=/.test(tag[0]));
  };
  return text ? stripBlocks(text, CALL, { opens }).text : text;
};

export const stripToolCalls = (text: string): string => {
  const plain = text.includes("minimax:tool_call") ? stripBlocks(stripBlocks(text, INVOKE).text, MINIMAX).text : text;
  const bare = stripBlocks(stripToolCallXmlTags(plain), BRACKETED, { opens: (tag) => JSON_START.test(after(tag)) });
  return replaceOutsideCode(bare.text, /^\[tool:[\w-]{1,120}\][ \t]*\{.*\n?/gm, () => "");
};

const REPLAYED =
  /\[Tool Call: [^[\]\n]*\](?:\s{0,8}Arguments: ?(?:\{\n(?:[ \t].*\n)*\}?|.*))?\n?|\[Historical context: [^[\]]*\]\n?|\[Tool Result for ID [^[\]\n]*\](?:(?!\[Tool )[\s\S])*/g;

/** How calls and results are spelt when a transcript is replayed to a model without tools, which models then imitate. */
export const stripReplayedToolText = (text: string): string => replaceOutsideCode(text, REPLAYED, () => "");
