const MIB = 1024 * 1024;

export const MAX_SESSIONS = 64;
export const MAX_SESSIONS_PER_CONNECTION = 8;

/** One frame of audio, or one message, on its way to a provider. */
export const MAX_FRAME_BYTES = MIB;

/** The events of one session that its reader has not taken. */
export const MAX_UNREAD_BYTES = 16 * MIB;

/** What an unread event costs beside its content, so that a flood of small ones is bounded too. */
export const EVENT_OVERHEAD_BYTES = 256;

/** Tool calls that wait for a result, and marks that wait to be acknowledged. */
export const MAX_OUTSTANDING = 1_024;

export const MAX_IMPORT_LENGTH = 4 * MIB;

/** For connecting, importing, and handing over a tool's result. */
export const PROVIDER_TIMEOUT_MS = 30_000;

export const CLOSE_TIMEOUT_MS = 5_000;

/** The life of a session that `talk.session.create` makes. */
export const TALK_TTL_MS = 30 * 60_000;
