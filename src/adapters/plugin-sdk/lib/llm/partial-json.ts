import { fromJson, isRecord } from "../../../../domain/data.js";

/** A string, which may be cut short; a word or number; or one mark. */
const TOKEN = /"(?:[^"\\]|\\.)*(?:"|\\?$)|[\w.+-]+|\S/gs;

/** Models leave line breaks and stray backslashes in strings. */
const mendedString = (token: string): string => {
  const isClosed = /^"(?:[^"\\]|\\.)*"$/s.test(token);
  const body = isClosed ? token.slice(1, -1) : token.slice(1);
  const mend = (part: string, at: number): string => {
    if (/^\\(["\\/bfnrt]|u[\da-f]{4})$/i.test(part) && fromJson(`"${part}"`) !== undefined) return part;
    const isCut = !isClosed && /^\\(u[\da-f]{0,3})?$/i.test(part) && at + part.length === body.length;
    return isCut ? "" : JSON.stringify(part).slice(1, -1);
  };
  return `"${body.replace(/\\u[\da-fA-F]{0,4}|\\.?|[^\x20-\uffff]/gs, mend)}"`;
};

/** As much of a tool call's arguments as has come. It never throws, and gives `{}` for all but an object. */
export const parseStreamingJson = (partial: string | undefined): Record<string, unknown> => {
  const whole = fromJson(partial ?? "");
  if (isRecord(whole)) return whole;
  const closers: string[] = [];
  let text = "";
  let previous = "";
  /** The longest start that is valid once it is closed. */
  let sound = { length: 0, closing: "" };
  for (const given of partial?.match(TOKEN) ?? []) {
    const word = ["true", "false", "null"].find((literal) => literal.startsWith(given));
    const token = given.startsWith('"') ? mendedString(given) : (word ?? given);
    const isKey = closers[0] === "}" && (previous === "{" || previous === ",") && token !== "}";
    const isMark = "{[]}".includes(token);
    if (token === "{" || token === "[") closers.unshift(token === "{" ? "}" : "]");
    else if (isMark) closers.shift();
    text += token;
    previous = token;
    if (!isKey && (isMark || fromJson(token) !== undefined)) sound = { length: text.length, closing: closers.join("") };
    if (closers.length === 0) break;
  }
  const value = fromJson(text.slice(0, sound.length) + sound.closing);
  return isRecord(value) ? value : {};
};

/** Tells when arguments have grown enough to be parsed again, so that the parsing takes linear time in all. */
export const createToolArgumentPreviewSchedule = (): ((length: number) => boolean) => {
  let next = 512;
  return (length) => {
    if (length < next) return false;
    next = length * 2;
    return true;
  };
};
