export const sessionCodes = {
  session_not_found: ["No session has this key, id or label.", "See `chela sessions list`."],
  session_conflict: [
    "The label is another session's, or the session changed while it was being worked on.",
    "Choose another label, or read the session again.",
  ],
  injection_limit: [
    "A plugin has 32 injections waiting in one session.",
    "Give them a `ttlMs` or an `idempotencyKey`, or wait for a turn.",
  ],
} as const;
