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
