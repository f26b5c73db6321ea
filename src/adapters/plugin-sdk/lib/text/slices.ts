/** Parts of a text that end on a whole character, by each of the units that transports count. */

import { hardCut, splitsPair } from "../../../../domain/messaging/cuts.js";

/** As `String.slice`, but half a surrogate pair at either end is left out. */
export const sliceUtf16Safe = (text: string, start: number, end: number = text.length): string => {
  const [from = 0, to = 0] = [start, end].map((at) => text.length - text.slice(at).length);
  return text.slice(from + (splitsPair(text, from) ? 1 : 0), to - (splitsPair(text, to) ? 1 : 0));
};

const prefixWithin = (text: string, budget: number, sizeOf: (character: string) => number): string => {
  let [end, used] = [0, 0];
  for (const character of text) {
    used += sizeOf(character);
    if (!(used <= budget)) break;
    end += character.length;
  }
  return text.slice(0, end);
};

export const utf8Length = (text: string): number => new TextEncoder().encode(text).length;

export const truncateCodePoints = (text: string, most: number): string => prefixWithin(text, most, () => 1);

export const truncateUtf8Prefix = (text: string, maxBytes: number): string => prefixWithin(text, maxBytes, utf8Length);

/** Where to end a chunk: at or before `preferredEnd` if possible, else `maxEnd`, and between graphemes. */
export const findGraphemeChunkEnd = (
  text: string,
  start: number,
  maxEnd: number,
  preferredEnd: number = maxEnd,
  maySplitGrapheme = true,
): number => {
  if (maxEnd <= start) return start;
  const graphemes = new Intl.Segmenter().segment(text.slice(start, maxEnd + 2));
  const whole = [preferredEnd > start ? Math.min(preferredEnd, maxEnd) : maxEnd, maxEnd]
    .map((end) => (end >= text.length ? text.length : start + (graphemes.containing(end - start)?.index ?? 0)))
    .find((end) => end > start);
  return whole ?? (maySplitGrapheme ? hardCut(text, start, maxEnd) : start);
};

/** Up to `maxBytes`; anything longer, or not serialisable, counts as one more. */
export const boundedJsonUtf8Bytes = (value: unknown, maxBytes: number): { bytes: number; complete: boolean } => {
  try {
    const bytes = utf8Length(JSON.stringify(value) ?? "");
    if (bytes <= maxBytes) return { bytes, complete: true };
  } catch {}
  return { bytes: maxBytes + 1, complete: false };
};
