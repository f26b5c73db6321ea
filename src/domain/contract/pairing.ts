/** What the SDK asks of the host's pairing store. */
export type PairingHost = Record<string, never>;
