export interface PairingAccount {
  readonly channel: string;
  readonly accountId: string;
}

/** What a channel knows of a sender, such as a display name. The sender chose it. */
export type PairingMeta = Readonly<Record<string, string | null | undefined>>;

/** A sender who is waiting. The times are ISO 8601. */
export interface PairingRequest extends PairingAccount {
  /** The sender's. */
  readonly id: string;
  /** What the gateway's clients know it by, so that they need not be shown the code. */
  readonly requestId: string;
  readonly code: string;
  readonly createdAt: string;
  readonly lastSeenAt: string;
  readonly meta: Readonly<Record<string, string>>;
}

/** The code is empty if the account has no room for another request. */
export interface PairingTicket {
  readonly code: string;
  readonly created: boolean;
}

export interface PairingRevocation {
  readonly changed: boolean;
  readonly allowFrom: string[];
}

/** What the SDK asks of the host's pairing store. Only an operator approves. */
export interface PairingHost {
  readonly approved: (account: PairingAccount) => Promise<string[]>;
  /** It throws on a store that cannot answer at once. */
  readonly approvedNow: (account: PairingAccount) => string[];
  readonly request: (account: PairingAccount, senderId: string, meta?: PairingMeta) => Promise<PairingTicket>;
  readonly revoke: (account: PairingAccount, entry: string) => Promise<PairingRevocation>;
}
