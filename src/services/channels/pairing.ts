/** The senders who have asked to be let in, and those who have been. */
export type Pairing = Record<string, never>;
