import type * as Effect from "effect/Effect";
import type { Knock } from "../../domain/channels/pairing.js";
import type { PairingOverview } from "../../domain/channels/pairing-overview.js";
import type { PairingAccount, PairingRequest, PairingTicket } from "../../domain/contract/pairing.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";

type Attempt<A> = Effect.Effect<A, Problem>;

/** A channel, by id or alias. Without `accountId`, all of its accounts are meant. */
export interface PairingScope {
  readonly channel: string;
  readonly accountId?: string;
}

export interface ApprovedSender extends PairingAccount {
  /** As it stands in the account's allow-list. */
  readonly entry: string;
}

/** An approval stands even if what was to follow it fails. */
export interface Approval extends ApprovedSender {
  readonly request: PairingRequest;
  readonly notification: "not-requested" | "sent" | "unsupported" | "failed";
  readonly commandOwnerBootstrap: "not-requested" | "configured" | "already-configured" | "unavailable";
  /** Why one of those two came to nothing. */
  readonly problems: ReadonlyArray<Problem>;
}

/**
 * The senders who have asked to be let in, and those who have been. Hosts that share a store see each other's changes
 * at once. It admits no message: a channel reads its approved senders, and decides.
 */
export interface Pairing {
  /** The ids of the channels that have a `pairing` adapter. */
  readonly channels: Effect.Effect<ReadonlyArray<string>>;
  /** Fires `channel_pairing_requested` for a new request, on the one host that stored it. */
  readonly request: (knock: Knock) => Attempt<PairingTicket>;
  readonly overview: (scope: Partial<PairingScope>) => Attempt<PairingOverview>;
  /** The oldest first. */
  readonly pending: (scope: PairingScope) => Attempt<ReadonlyArray<PairingRequest>>;
  readonly approved: (scope: PairingScope) => Attempt<ReadonlyArray<ApprovedSender>>;
  /**
   * `code` may be the request's id, here and for `dismiss`. `bootstrapCommandOwner` also puts the sender in
   * `commands.ownerAllowFrom`, if that is empty.
   */
  readonly approve: (
    scope: PairingScope,
    code: string,
    options?: { readonly notify?: boolean; readonly bootstrapCommandOwner?: boolean },
  ) => Attempt<Approval>;
  /** The sender may ask again. */
  readonly dismiss: (scope: PairingScope, code: string) => Attempt<PairingRequest>;
  /** Gives the approvals that it has ended. */
  readonly revoke: (scope: PairingScope, sender: string) => Attempt<ReadonlyArray<ApprovedSender>>;
}
