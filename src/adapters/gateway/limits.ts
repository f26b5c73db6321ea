/** The limits of both kinds of socket. The sizes and times are those that OpenClaw's clients are built for. */

export const MAX_FRAME_BYTES = 25 * 1024 * 1024;

/** Far past the depth that params may have, so that a near miss gets an answer and keeps its socket. */
export const MAX_FRAME_DEPTH = 4_096;

/** All that a client may send, or leave unread, before it has signed in. */
export const MAX_HANDSHAKE_BYTES = 64 * 1024;

export const MAX_BUFFERED_BYTES = 50 * 1024 * 1024;

export const MAX_CALLS_IN_FLIGHT = 1_024;

export const MAX_SOCKETS = 2_048;

/** Sockets that have not signed in: in all, and from one address. */
export const MAX_STRANGERS = 512;
export const MAX_STRANGERS_PER_ADDRESS = 128;

export const HANDSHAKE_MS = 15_000;

export const TICK_MS = 30_000;
