import type { Settings } from "../config/settings.js";

export interface CacheLimits {
  /** Open transports. */
  readonly most: number;
  readonly idleMs: number;
}

interface Usage {
  /** The calls that use it, or wait for it. */
  readonly users: number;
  readonly lastUsedAt: number;
}

const MAX_CONNECTIONS = 256;
const REQUESTER_IDLE_MS = 15 * 60_000;

/** Each kind has the whole bound, so that a crowd of requesters ends no session's servers. */
export const limitsOf = ({ mcp }: Settings, kind: "static" | "scoped"): CacheLimits => ({
  most: mcp?.maxConnections ?? MAX_CONNECTIONS,
  idleMs: Math.min(
    Math.floor(mcp?.sessionIdleTtlMs ?? 0) || Infinity,
    kind === "scoped" ? REQUESTER_IDLE_MS : Infinity,
  ),
});

/** Those that have been idle too long, and the next longest idle until `excess` are found. `open` is oldest first. */
export const toClose = <Entry extends Usage>(
  open: ReadonlyArray<Entry>,
  excess: number,
  idleSince: number,
): ReadonlyArray<Entry> =>
  open.filter(({ users }) => users === 0).filter(({ lastUsedAt }, index) => index < excess || lastUsedAt <= idleSince);

/** The earliest that one of these can have been idle too long. */
export const nextIdleAt = (open: ReadonlyArray<Usage>, now: number, idleMs: number): number =>
  open.reduce((first, { users, lastUsedAt }) => Math.min(first, (users > 0 ? now : lastUsedAt) + idleMs), Infinity);
