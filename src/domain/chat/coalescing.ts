/** Up to this length, only time holds an answer's deltas back. */
const FREE_LENGTH = 4_096;

const GROWTH = 1 / 32;

/**
 * Whether an answer has grown enough to be sent again. Each event carries the whole text so far, so a long answer must
 * grow by a share of itself: the events of an answer then add up to a bounded multiple of its length.
 */
export const isWorthSending = (sentLength: number, length: number): boolean =>
  length > sentLength && length - sentLength >= (sentLength - FREE_LENGTH) * GROWTH;
