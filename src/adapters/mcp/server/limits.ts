/** Not the gateway's, so that the two can run side by side. */
export const DEFAULT_MCP_PORT = 18_788;

export const MAX_SESSIONS = 256;

/** A session is idle while it has no request and no stream open. */
export const SESSION_IDLE_MS = 30 * 60_000;

/** One message on standard input. */
export const MAX_LINE_BYTES = 16 * 1024 * 1024;

export const MAX_PROGRESS_CHARS = 1_000;
