/** A copy of just these bytes: a small `Buffer` is a view of a pool that it shares with others. */
export const bufferToBlobPart = (buffer: Uint8Array): Uint8Array<ArrayBuffer> => new Uint8Array(buffer);
