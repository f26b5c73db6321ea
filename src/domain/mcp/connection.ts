/**
 * The life of one connection: a session's to a static server, or a requester's to a scoped one.
 *
 *   closed ─wanted─▶ resolving ─other credentials─▶ connecting ─connected─▶ ready
 *                      ▲    └────────── the same credentials ─────────────────▶│
 *                      └───────────── wanted, once they have lapsed ───────────┘
 *
 * A revocation, a failure or a loss leads back to `closed`. Credentials stand here only as a fingerprint.
 */
export type Connection =
  | { readonly phase: "closed" }
  /** `open` is the fingerprint of a transport that waits, unused, for the answer. */
  | { readonly phase: "resolving"; readonly askedAt: number; readonly open?: string }
  | { readonly phase: "connecting" | "ready"; readonly validatedAt: number; readonly fingerprint: string };

export type ConnectionEvent =
  | { readonly type: "wanted"; readonly now: number; readonly validForMs: number }
  | { readonly type: "resolved"; readonly fingerprint: string }
  | { readonly type: "connected" | "revoked" | "failed" | "lost" };

interface Transition {
  readonly state: Connection;
  /** What whoever brought the event does next. */
  readonly next?: "use" | "wait" | "resolve" | "connect";
  /** What becomes of the transport: `drain` lets its calls end first, and `cut` does not. */
  readonly end?: "drain" | "cut";
}

export const CLOSED: Connection = { phase: "closed" };

export const REVALIDATE_MS = 5 * 60_000;

/** A clock that was set back makes the age unknown, so that counts as lapsed too. */
export const isValid = (state: Connection, now: number, validForMs: number): boolean =>
  "validatedAt" in state &&
  (validForMs === Infinity || (now >= state.validatedAt && now - state.validatedAt < validForMs));

export const step = (state: Connection, event: ConnectionEvent): Transition => {
  switch (event.type) {
    case "wanted": {
      if (state.phase === "resolving" || state.phase === "connecting") return { state, next: "wait" };
      if (isValid(state, event.now, event.validForMs)) return { state, next: "use" };
      const open = state.phase === "ready" ? state.fingerprint : undefined;
      return { state: { phase: "resolving", askedAt: event.now, open }, next: "resolve" };
    }
    case "resolved": {
      if (state.phase !== "resolving") return { state };
      // The resolver may have looked them up the moment it was asked, so their age counts from then.
      const valid = { validatedAt: state.askedAt, fingerprint: event.fingerprint };
      return event.fingerprint === state.open
        ? { state: { phase: "ready", ...valid } }
        : { state: { phase: "connecting", ...valid }, next: "connect", end: "drain" };
    }
    case "connected":
      return state.phase === "connecting" ? { state: { ...state, phase: "ready" } } : { state, end: "cut" };
    case "revoked":
      return { state: CLOSED, end: "cut" };
    case "failed":
      return { state: CLOSED, end: "drain" };
    case "lost":
      // An attempt that is under way learns of it by itself.
      if (state.phase === "connecting") return { state };
      return { state: state.phase === "resolving" ? { ...state, open: undefined } : CLOSED, end: "cut" };
  }
};
