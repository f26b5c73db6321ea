/** How long a CLI backend may write nothing: this share of the turn's time, within these bounds. */
export const CLI_FRESH_WATCHDOG_DEFAULTS = { noOutputTimeoutRatio: 0.8, minMs: 180_000, maxMs: 600_000 } as const;

export const CLI_RESUME_WATCHDOG_DEFAULTS = { noOutputTimeoutRatio: 0.3, minMs: 60_000, maxMs: 180_000 } as const;
