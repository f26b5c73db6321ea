import { counted } from "../text.js";

/** How much work of each kind is under way. */
export type Census = Readonly<Record<"request" | "detached" | "background", number>>;

export type SuspensionPhase = "accepting" | "draining" | "prepared";

export interface SuspendRequest {
  readonly requestId: string;
  /** Closes admission and lets the work finish, where otherwise a busy gateway would refuse. */
  readonly drain?: boolean;
  readonly terminalPolicy?: "preserve" | "terminate";
}

export interface Blocker {
  readonly kind: string;
  readonly count: number;
  readonly message: string;
}

interface Work {
  readonly activeCount: number;
  readonly blockers: ReadonlyArray<Blocker>;
}

export type Prepared =
  | ({ readonly status: "busy"; readonly reason: string; readonly retryAfterMs: number } & Work)
  | ({ readonly status: "ready"; readonly suspensionId: string; readonly expiresAtMs: number } & Work)
  | ({
      readonly status: "draining";
      readonly suspensionId: string;
      readonly expiresAtMs: number;
      readonly retryAfterMs: number;
    } & Work);

export type SuspensionStatus =
  | { readonly status: "running" }
  | { readonly status: "ready"; readonly expiresAtMs: number }
  | ({ readonly status: "draining"; readonly expiresAtMs: number; readonly retryAfterMs: number } & Work);

export const LEASE_MS = 120_000;
export const RETRY_AFTER_MS = 20_000;

export interface Lease extends Required<SuspendRequest> {
  readonly suspensionId: string;
  readonly expiresAtMs: number;
}

const BLOCKERS: Readonly<Record<keyof Census, readonly [kind: string, noun: string]>> = {
  request: ["root-request", "active request"],
  detached: ["root-request", "detached webhook task"],
  background: ["root-request", "background hook call"],
};

const workIn = (census: Census): Work => {
  const blockers = (Object.keys(BLOCKERS) as (keyof Census)[])
    .filter((key) => census[key] > 0)
    .map((key) => {
      const [kind, noun] = BLOCKERS[key];
      return { kind, count: census[key], message: counted(census[key], noun) };
    });
  return { activeCount: blockers.reduce((sum, { count }) => sum + count, 0), blockers };
};

export const phaseOf = (lease: Lease | undefined, census: Census): SuspensionPhase =>
  !lease ? "accepting" : workIn(census).activeCount > 0 ? "draining" : "prepared";

/** The lease that stands after a request, and the answer. Nothing if another request holds the gateway. */
export const prepare = (
  held: Lease | undefined,
  { requestId, drain = false, terminalPolicy = "preserve" }: SuspendRequest,
  { census, now, newId }: { readonly census: Census; readonly now: number; readonly newId: string },
): { readonly lease: Lease | undefined; readonly answer: Prepared } | undefined => {
  if (held && (held.requestId !== requestId || held.drain !== drain || held.terminalPolicy !== terminalPolicy)) {
    return undefined;
  }
  const work = workIn(census);
  const waiting = { retryAfterMs: RETRY_AFTER_MS, ...work };
  if (work.activeCount > 0 && !drain && !held) {
    return { lease: undefined, answer: { status: "busy", reason: "active-work", ...waiting } };
  }
  const term = { suspensionId: held?.suspensionId ?? newId, expiresAtMs: now + LEASE_MS };
  return {
    lease: { requestId, drain, terminalPolicy, ...term },
    answer: work.activeCount > 0 ? { status: "draining", ...term, ...waiting } : { status: "ready", ...term, ...work },
  };
};

export const statusOf = (lease: Lease | undefined, census: Census): SuspensionStatus => {
  if (!lease) return { status: "running" };
  const { expiresAtMs } = lease;
  const work = workIn(census);
  return work.activeCount > 0
    ? { status: "draining", expiresAtMs, retryAfterMs: RETRY_AFTER_MS, ...work }
    : { status: "ready", expiresAtMs };
};
